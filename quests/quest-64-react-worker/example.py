"""Your worker gets one step that it can do, and one that it cannot."""

from problem import run_worker

from dojo.grader.standins import Recorder
from dojo.grader.standins.model import Registry, Reply, Tool, use

SCRIPT = [
    Reply("I need the stock of the best seller.", [use("stock", item="kettle")]),
    "DONE: 4 kettles",
    use("stock", item="toaster"),
    "STUCK: Toasters are not in the stock list.\nLEFT: Ask the shop to count them.",
]


def stock(item: str):
    """How many of an item are in stock."""
    if item != "kettle":
        raise LookupError(f"{item} is not in the stock list.")
    return 4


def main(client, model):
    registry = Registry(Tool(stock))
    worker = Recorder(run_worker)
    context = {"best seller": "kettle"}
    return [
        worker(client, model, registry, "How many of the best seller are in stock?", context),
        worker(client, model, registry, "How many toasters are in stock?", {}),
    ]
