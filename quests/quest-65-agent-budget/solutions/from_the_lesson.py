# Model-written from the downloaded folder alone, without sight of the checks. Nothing corrected.
def run_on_budget(client, model, messages, registry, budget, prices, clock):
    start = clock()
    steps = 0
    dollars = 0
    seen = set()
    stale_in_a_row = 0
    while True:
        stopped_by = None
        if steps >= budget["steps"]:
            stopped_by = "steps"
        elif clock() - start >= budget["seconds"]:
            stopped_by = "seconds"
        elif dollars >= budget["dollars"]:
            stopped_by = "dollars"
        elif stale_in_a_row >= 2:
            stopped_by = "circles"
        if stopped_by:
            return {"answer": None, "stopped_by": stopped_by, "steps": steps, "dollars": dollars}

        response = client.chat.completions.create(
            model=model, messages=messages, tools=registry.schemas()
        )
        steps += 1
        if response.usage is not None:
            dollars += response.usage.prompt_tokens / 1_000_000 * prices["prompt"]
            dollars += response.usage.completion_tokens / 1_000_000 * prices["completion"]
        message = response.choices[0].message
        messages.append(message)
        if not message.tool_calls:
            return {
                "answer": message.content,
                "stopped_by": None,
                "steps": steps,
                "dollars": dollars,
            }

        this_step = set()
        for call in message.tool_calls:
            result = registry.call(call.function.name, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
            this_step.add((call.function.name, call.function.arguments, result))
        stale_in_a_row = stale_in_a_row + 1 if this_step <= seen else 0
        seen |= this_step
