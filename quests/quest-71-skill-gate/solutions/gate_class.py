import json


class Gate:
    """Stands in front of a registry, and knows the step in which each skill was first read."""

    def __init__(self, registry, required):
        self.registry, self.required, self.read_in = registry, required, {}

    def call(self, function, step):
        unread = sorted(
            skill
            for skill in self.required.get(function.name, ())
            if self.read_in.get(skill, step) >= step
        )
        if unread:
            calls = " and ".join(f"read_skill(name={skill!r})" for skill in unread)
            return f"Error: {function.name} is locked. Call {calls}, then try again."
        text = self.registry.call(function.name, function.arguments)
        if function.name == "read_skill" and text[:7] != "Error: ":
            asked = json.loads(function.arguments)["name"]
            self.read_in.setdefault(asked.split("/")[2] if "/" in asked else asked, step)
        return text


def run_gated(client, model, messages, registry, required, max_steps=10):
    gate, tools, step = Gate(registry, required), registry.schemas(), 0
    while step < max_steps:
        step += 1
        reply = client.chat.completions.create(model=model, messages=messages, tools=tools)
        message = reply.choices[0].message
        messages += [message.model_dump(exclude_none=True)]
        if message.tool_calls is None:
            return message.content
        messages += [
            {"role": "tool", "tool_call_id": call.id, "content": gate.call(call.function, step)}
            for call in message.tool_calls
        ]
    return None
