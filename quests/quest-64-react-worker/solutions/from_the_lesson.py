# Model-written from the downloaded folder alone, without sight of the checks. Nothing corrected.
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
    if choice.finish_reason == "length":
        return incomplete("The reply was cut off.", step)
    if text.startswith("DONE:"):
        answer = text.removeprefix("DONE:").strip()
        if answer:
            return {"status": "complete", "answer": answer}
    if text.startswith("STUCK:"):
        reason, _, remaining = text.removeprefix("STUCK:").partition("LEFT:")
        return incomplete(reason.strip() or "The model gave no reason.", remaining.strip() or step)
    return incomplete("The model did not give an answer.", step)


def run_worker(client, model, registry, step, context, max_rounds=5):
    messages = [
        {"role": "system", "content": INSTRUCTIONS},
        {"role": "user", "content": f"Step: {step}\nEarlier answers: {context}"},
    ]
    for _ in range(max_rounds):
        response = client.chat.completions.create(
            model=model, messages=messages, tools=registry.schemas()
        )
        message = response.choices[0].message
        if not message.tool_calls:
            return read_ending(response.choices[0], step)
        messages.append(message)
        for call in message.tool_calls:
            result = registry.call(call.function.name, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return incomplete("Ran out of rounds.", step)
