def cost(usage, prices):
    if usage is None:
        return 0
    read = usage.prompt_tokens * prices["prompt"]
    written = usage.completion_tokens * prices["completion"]
    return (read + written) / 1_000_000


def fired(used, budget, stale):
    for guard in ("steps", "seconds", "dollars"):
        if used[guard] >= budget[guard]:
            return guard
    return "circles" if stale >= 2 else None


def run_on_budget(client, model, messages, registry, budget, prices, clock):
    start = clock()
    steps = dollars = stale = 0
    seen = set()
    while True:
        used = {"steps": steps - 1, "seconds": clock() - start, "dollars": dollars}
        guard = fired(used, budget, stale)
        if guard:
            return {"answer": None, "stopped_by": guard, "steps": steps, "dollars": dollars}
        response = client.chat.completions.create(
            model=model, messages=messages, tools=registry.schemas()
        )
        steps += 1
        dollars += cost(response.usage, prices)
        reply = response.choices[0].message
        messages.append(reply)
        if not reply.tool_calls:
            return {"answer": reply.content, "stopped_by": None, "steps": steps, "dollars": dollars}
        observations = set()
        for call in reply.tool_calls:
            result = registry.call(call.function.name, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
            observations.add((call.function.name, call.function.arguments, result))
        stale = stale + 1 if observations <= seen else 0
        seen |= observations
