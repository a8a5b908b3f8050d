INSTRUCTIONS = """Do one step of a larger job. Think, use a tool, and read its result.
When you have the answer, reply with:
DONE: the answer
If you cannot get it, do not guess. Reply with:
STUCK: why you cannot go on
LEFT: what is still to do"""


def run_worker(client, model, registry, step, context, max_rounds=5):
    """Work on one step, and report honestly how it ended.

    context is {an earlier step's name: its answer}. Return one of:
        {"status": "complete", "answer": ...}
        {"status": "incomplete", "reason": ..., "remaining": ...}

    1. Start a new history with INSTRUCTIONS, the step and the context.
       Offer tools=registry.schemas(). Do not change the context.
    2. While the model asks for tools, append its message, and for each call the
       result of registry.call(call.function.name, call.function.arguments).
    3. A reply with no tool calls ends the work. It is complete only if it starts
       with "DONE:", an answer follows, and finish_reason is not "length".
    4. "STUCK: why LEFT: what" gives the reason and what remains. Strip each text.
    5. Anything else is incomplete. So is reaching max_rounds calls of the model,
       and then the reason has the word "rounds" in it.
    6. Never leave the reason empty. If nothing says what remains, the step does.
    """
    raise NotImplementedError("Write run_worker in problem.py")
