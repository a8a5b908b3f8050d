def agent_loop(generator, reviewer, max_iterations=5):
    """Generate a draft, have it reviewed, and try again until it is approved.

    generator(feedback) returns a draft, which can be any value, even 0, "" or None.
    reviewer(draft) returns {"approved": True or False, "feedback": "some text"}.
    A round is one call of generator, then one call of reviewer on that draft.

    1. Round 1 gives the generator "initial". Each later round gives it the
       previous round's feedback, unchanged, even when that is empty.
    2. Stop after the first approved round, or after max_iterations rounds.
       Nothing else stops the loop.
    3. Return {"result": the last draft, "iterations": rounds run, "history": [...]}.
    4. The history has one new dict for each round, the last round included:
       {"iteration": 1, "draft": ..., "approved": ..., "feedback": ...}
    5. If max_iterations is below 1, no round runs:
       {"result": None, "iterations": 0, "history": []}
    6. Let an exception from the generator or the reviewer through.
    7. Keep nothing from one call of agent_loop to the next.
    """
    raise NotImplementedError("Write agent_loop in problem.py")
