import json


def skill_name(arguments):
    return json.loads(arguments)["name"].removeprefix("/skills/").removesuffix("/SKILL.md")


def run_gated(client, model, messages, registry, required, max_steps=10):
    read = set()
    for _ in range(max_steps):
        response = client.chat.completions.create(
            model=model, messages=messages, tools=registry.schemas()
        )
        message = response.choices[0].message
        messages.append(message)
        if not message.tool_calls:
            return message.content
        just_read = set()
        for call in message.tool_calls:
            name, arguments = call.function.name, call.function.arguments
            missing = [skill for skill in required.get(name, []) if skill not in read]
            if missing:
                result = f"Error: first use read_skill to read {', '.join(missing)}."
            else:
                result = registry.call(name, arguments)
            if name == "read_skill" and not result.startswith("Error: "):
                just_read.add(skill_name(arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
        for skills in required.values():
            skills[:] = [skill for skill in skills if skill not in just_read]
    return None
