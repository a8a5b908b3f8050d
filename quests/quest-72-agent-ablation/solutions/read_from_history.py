import json
import re
from contextlib import suppress

STAGES = {"bare": None, "tool": 0, "general skill": 1, "domain skill": 2}


class Agent:
    """Only keeps a log. The record is worked out from the log afterwards."""

    def __init__(self):
        self.usages, self.calls, self.text, self.error = [], [], "", "It ran out of steps."

    def run(self, ask, registry, messages, steps):
        options = {} if registry is None else {"tools": registry.schemas()}
        while len(self.usages) < steps:
            response = ask(messages=messages, **options)
            self.usages.append(response.usage)
            message = response.choices[0].message
            messages = [*messages, message.model_dump(exclude_none=True)]
            if not message.tool_calls:
                self.text, self.error = message.content or "", None
                return
            for call in message.tool_calls:
                result = registry.call(call.function.name, call.function.arguments)
                self.calls.append((call.function.name, call.function.arguments, result))
                messages.append({"role": "tool", "content": result, "tool_call_id": call.id})

    def values(self, tool, key, only_good):
        for name, arguments, result in self.calls:
            if name == tool and not (only_good and result.startswith("Error: ")):
                with suppress(Exception):
                    yield json.loads(arguments)[key]

    def record(self, expected, prices):
        *_, answer = [None, *map(str.strip, re.findall(r"(?m)^ *ANSWER:(.*)", self.text))]
        millionths = sum(
            usage.prompt_tokens * prices["prompt"] + usage.completion_tokens * prices["completion"]
            for usage in filter(None, self.usages)
        )
        return {
            "answer": answer,
            "right": bool(answer) and answer.casefold() == expected.casefold(),
            "tools": [name for name, *_ in self.calls],
            "sql": list(self.values("query_database", "sql", False)),
            "skills": list(self.values("read_skill", "name", True)),
            "dollars": millionths / 1e6,
            "error": self.error,
            "steps": len(self.usages),
        }


def run_ablation(client, model, question, expected, make_registry, skills, prices, max_steps=8):
    def ask(**request):
        return client.chat.completions.create(model=model, **request)

    def measure(count):
        agent, mine = Agent(), skills[: count or 0]
        prompt = f"{question}\nYour skills: {json.dumps(mine)}\nFinish with ANSWER: and the answer."
        try:
            registry = None if count is None else make_registry([s["name"] for s in mine])
            agent.run(ask, registry, [{"role": "user", "content": prompt}], max_steps)
        except Exception as error:
            agent.error = repr(error)
        return agent.record(expected, prices)

    return [{"stage": stage} | measure(count) for stage, count in STAGES.items()]
