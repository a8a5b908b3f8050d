"""A generator and a reviewer that follow a plan and keep a log, for both peers' suites."""

from itertools import count, cycle

EMPTY_DRAFTS = [0, "", None, [], {}]
AWKWARD_REMARKS = ["", "  Too LONG\n", "again", "again", ""]
MAX_ROUNDS = 200


class Outage(Exception):
    pass


class Dialogue:
    def __init__(self, accept=0, drafts=(), remarks=(), fails=""):
        self.accept, self.fails = accept, fails
        self.drafts = cycle(drafts) if drafts else (f"text {n}" for n in count(1))
        self.remarks = cycle(remarks) if remarks else (f"remark {n}" for n in count(1))
        self.speakers = ""
        self.heard = {"G": [], "R": []}

    def write(self, feedback, /):
        self._hear("G", feedback)
        return next(self.drafts)

    def review(self, draft, /):
        return {"approved": self._hear("R", draft) == self.accept, "feedback": next(self.remarks)}

    def _hear(self, speaker, value):
        self.speakers += speaker
        self.heard[speaker].append(value)
        turn = len(self.heard[speaker])
        if turn > MAX_ROUNDS:
            raise AssertionError("The loop does not end.")
        if (speaker, turn) == (self.fails, 2):
            raise Outage(speaker)
        return turn


def play(loop, *limit, accept=0, drafts=(), remarks=(), fails="", **named_limit):
    """The dialogue that the loop held, and what it returned."""
    dialogue = Dialogue(accept, drafts, remarks, fails)
    return dialogue, loop(dialogue.write, dialogue.review, *limit, **named_limit)


def entries(outcome):
    """The four fields that matter of each entry in the history."""
    assert isinstance(outcome["history"], list)
    fields = []
    for entry in outcome["history"]:
        assert isinstance(entry, dict)
        fields.append([entry[key] for key in ("iteration", "draft", "approved", "feedback")])
    return fields
