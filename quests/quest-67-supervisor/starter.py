def make_plan(client, model, task):
    """Ask the model, once, for a plan: [{"name": ..., "step": ..., "needs": [names]}, ...].

    Send it the task, the word JSON and those three keys. Read its reply from the first "["
    to the last "]". If that is not a list of one or more such steps, with different names,
    return [{"name": "task", "step": task, "needs": []}].
    """
    raise NotImplementedError("Write make_plan in problem.py")


def run_plan(plan, workers, tries=2):
    """Run each step after the steps that it needs, and report what was and was not done.

    worker(text, context) returns {"status": "complete", "answer": ...} or
    {"status": "incomplete", "reason": ..., "remaining": ...}. If it raises, that is incomplete.

    1. context is a new dict of {name: answer}, for just the steps in "needs".
    2. Give each worker `tries` attempts at a step, in order, until one is complete.
    3. A later attempt's text has the step, and the last attempt's reason and remaining.
    4. If none is complete, the step is a gap. Go on with the others.
    5. A step that needs something with no answer is not run. It is a gap that names the need.
    6. Return {"status": "complete" or "incomplete", "answers": {name: answer},
       "gaps": {name: reason}}. The status is "complete" only if there is no gap.
    """
    raise NotImplementedError("Write run_plan in problem.py")
