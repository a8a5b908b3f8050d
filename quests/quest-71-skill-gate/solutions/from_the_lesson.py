# Model-written from the downloaded folder alone, without sight of the checks. Nothing corrected.
import json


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
            name = call.function.name
            missing = [skill for skill in required.get(name, []) if skill not in read]
            if missing:
                result = f"Error: before {name}, use read_skill to read {', '.join(missing)}."
            else:
                result = registry.call(name, call.function.arguments)
                if name == "read_skill" and not result.startswith("Error: "):
                    skill = json.loads(call.function.arguments)["name"]
                    just_read.add(skill.removeprefix("/skills/").removesuffix("/SKILL.md"))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
        read |= just_read
    return None
