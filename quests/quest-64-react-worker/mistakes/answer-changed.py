INSTRUCTIONS = """Do one step of a larger job. Think, use a tool, and read its result.
When you have the answer, reply with:
DONE: the answer
If you cannot get it, do not guess. Reply with:
STUCK: why you cannot go on
LEFT: what is still to do"""


def incomplete(reason, remaining):
    return {"status": "incomplete", "reason": reason, "remaining": remaining}


def read_ending(choice, step):
    text = (choice.message.content or "").strip()
    if text.startswith("STUCK:"):
        reason, _, remaining = text.removeprefix("STUCK:").partition("LEFT:")
        return incomplete(reason.strip() or "The model is stuck.", remaining.strip() or step)
    answer = text.replace("DONE:", "").strip()
    if text.startswith("DONE:") and answer and choice.finish_reason != "length":
        return {"status": "complete", "answer": answer}
    return incomplete("The model gave no whole answer.", step)


def run_worker(client, model, registry, step, context, max_rounds=5):
    known = [f"{name}: {answer}" for name, answer in context.items()]
    messages = [
        {"role": "system", "content": INSTRUCTIONS},
        {"role": "user", "content": "\n".join([*known, f"Your step: {step}"])},
    ]
    for _ in range(max_rounds):
        response = client.chat.completions.create(
            model=model, messages=messages, tools=registry.schemas()
        )
        choice = response.choices[0]
        if not choice.message.tool_calls:
            return read_ending(choice, step)
        messages.append(choice.message)
        for call in choice.message.tool_calls:
            result = registry.call(call.function.name, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return incomplete(f"There was no answer after {max_rounds} rounds.", step)
