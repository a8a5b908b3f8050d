import json


def skill_name(arguments):
    return json.loads(arguments)["name"].removeprefix("/skills/").removesuffix("/SKILL.md")


def run_gated(client, model, messages, registry, required, max_steps=10):
    messages.insert(0, {"role": "system", "content": f"Always read these first: {required}"})
    for _ in range(max_steps):
        response = client.chat.completions.create(
            model=model, messages=messages, tools=registry.schemas()
        )
        message = response.choices[0].message
        messages.append(message)
        if not message.tool_calls:
            return message.content
        for call in message.tool_calls:
            result = registry.call(call.function.name, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return None
