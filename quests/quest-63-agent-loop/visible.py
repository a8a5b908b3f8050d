from problem import agent_loop


class Team:
    """A generator and a reviewer. The reviewer approves the draft of one round."""

    def __init__(self, approve_round):
        self.approve_round = approve_round
        self.feedback_received = []

    def generator(self, feedback):
        self.feedback_received.append(feedback)
        rounds = len(self.feedback_received)
        assert rounds <= 50, "Still looping after 50 rounds. Does the loop use max_iterations?"
        return f"draft {rounds}"

    def reviewer(self, draft):
        rounds = len(self.feedback_received)
        return {"approved": rounds == self.approve_round, "feedback": f"note {rounds}"}


def play(approve_round, *limit):
    team = Team(approve_round)
    answer = agent_loop(team.generator, team.reviewer, *limit)
    assert isinstance(answer, dict), f"agent_loop must return a dict, but it returned {answer!r}."
    return answer, team.feedback_received


def expect(what, actual, expected):
    assert actual == expected, f"{what} should be {expected!r}, but it is {actual!r}."


def test_stops_at_approval():
    """The loop stops after the first approved round."""
    _, received = play(2)
    expect("The number of rounds", len(received), 2)


def test_stops_at_the_limit():
    """With no approval, the loop stops after max_iterations rounds."""
    _, received = play(None, 3)
    expect("The number of rounds", len(received), 3)


def test_feedback():
    """The generator gets "initial", then the previous round's feedback."""
    _, received = play(3)
    expect("What the generator got", received, ["initial", "note 1", "note 2"])


def test_result():
    """The answer has the last draft and the number of rounds."""
    answer, _ = play(2)
    expect('"result"', answer.get("result"), "draft 2")
    expect('"iterations"', answer.get("iterations"), 2)


def test_history():
    """The history has one entry for each round."""
    answer, _ = play(2)
    keys = ("iteration", "draft", "approved", "feedback")
    expect(
        '"history"',
        [{key: entry.get(key) for key in keys} for entry in answer.get("history") or []],
        [
            {"iteration": 1, "draft": "draft 1", "approved": False, "feedback": "note 1"},
            {"iteration": 2, "draft": "draft 2", "approved": True, "feedback": "note 2"},
        ],
    )
