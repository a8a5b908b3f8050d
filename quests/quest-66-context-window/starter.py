LONGEST_RESULT = 200
SUMMARY_TOKENS = 50


def fit(messages, budget, count, summarise):
    """Return a view of the history for which count(view) <= budget.

    The head is the first two messages. A round is one later message that is not
    a tool's result, with the results that follow it.

    1. Return a new list. Never change messages, or anything in it.
    2. If the history fits, the view is equal to it.
    3. If not, clip each tool result longer than LONGEST_RESULT to that many
       characters, followed by "[clipped]". If that fits, return it.
    4. If not, return the head, {"role": "user", "content": summarise(left_out)},
       and as many of the newest whole rounds, clipped, as fit with
       SUMMARY_TOKENS set aside. Call summarise once.
    5. If even the head and SUMMARY_TOKENS do not fit, raise ValueError.
    """
    raise NotImplementedError("Write fit in problem.py")
