def run_on_budget(client, model, messages, registry, budget, prices, clock):
    """Run the loop of quest 62 until the model answers or a guard stops it.

    budget is {"steps": ..., "seconds": ..., "dollars": ...}.
    prices is {"prompt": ..., "completion": ...}, in dollars for a million tokens.

    1. Offer tools=registry.schemas(). Append each reply to messages, then the
       result of registry.call(call.function.name, call.function.arguments) for
       each of its calls. A reply with no tool calls is the answer.
    2. Before each call of the model, test these guards, in this order:
         "steps", "seconds", "dollars": the amount used has reached the budget
         "circles": the last two steps were both stale
    3. Read the time from clock(). A response whose usage is None is free.
    4. A step is stale if each (name, arguments, result) in it was seen before.
    5. Return {"answer": text or None, "stopped_by": a guard's name or None,
               "steps": calls of the model, "dollars": their total cost}.
    """
    raise NotImplementedError("Write run_on_budget in problem.py")
