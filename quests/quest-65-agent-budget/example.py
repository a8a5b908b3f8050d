"""Two pages point at each other, and your guards get the agent out."""

from problem import run_on_budget

from dojo.grader.standins import Clock
from dojo.grader.standins.model import Registry, Reply, Tool, use

PAGES = {"refunds": "See the page 'returns'.", "returns": "See the page 'refunds'."}
SCRIPT = [
    Reply(uses=[use("read_page", name=name)], usage=(150 + 60 * step, 20))
    for step, name in enumerate(["refunds", "returns"] * 4)
]


def main(client, model):
    clock = Clock()

    def read_page(name: str):
        """Read a page of the shop's help. Start with the page 'refunds'."""
        clock.advance(2)
        return PAGES.get(name, f"There is no such page. The pages are {', '.join(PAGES)}.")

    messages = [{"role": "user", "content": "Use the help pages to find how long a refund takes."}]
    budget = {"steps": 8, "seconds": 60, "dollars": 0.05}
    prices = {"prompt": 2.5, "completion": 10}
    return run_on_budget(client, model, messages, Registry(Tool(read_page)), budget, prices, clock)
