from problem import label

from dojo.grader.standins.model import Model


def asked(ticket, said):
    model = Model(said)
    with model.serving():
        return label(ticket), model.requests[-1].messages
