"""A chatbot, a workflow and a router each handle a customer's message."""

from problem import chatbot, router, workflow

from dojo.grader.standins import Recorder

COMPLAINT = "I ordered a kettle on Monday. It came on time, but my card was charged twice."
SCRIPT = [
    "A kettle boils water.",
    "The customer was charged twice.",
    "Le client a payé deux fois.",
    "Le client a été débité deux fois.",
    "That sounds like a payment problem!",
    "billing",
]


def billing(question):
    return "Sent to the billing desk."


def delivery(question):
    return "Sent to the delivery desk."


def main(client, model):
    branches = {"billing": Recorder(billing), "delivery": Recorder(delivery)}
    return {
        "chatbot": Recorder(chatbot)(
            client, model, "What does a kettle do? Answer in one sentence."
        ),
        "workflow": Recorder(workflow)(client, model, COMPLAINT, "French"),
        # One model plays both the small one and the large one.
        "router": Recorder(router)(client, model, model, COMPLAINT, branches),
    }
