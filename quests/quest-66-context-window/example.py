"""An agent reads three long logs, and your view keeps each request under 300 tokens."""

from problem import fit

from dojo.grader.standins import Recorder
from dojo.grader.standins.model import Registry, Tool, text_of, use

LOGS = {"web": "200 OK. ", "cache": "Hit. ", "database": "Disk full. "}
SCRIPT = [
    *(use("read_log", name=name) for name in LOGS),
    "So far: the web and cache logs show no errors.",
    "The database's disk is full.",
]


def read_log(name: str):
    """Read a log: web, cache or database."""
    return LOGS[name] * 300


def count(messages):
    return sum(10 + len(text_of(each) + str(each.get("tool_calls", ""))) // 4 for each in messages)


def main(client, model):
    def summarise(messages):
        prompt = "Summarise in one sentence:\n" + "\n".join(map(text_of, messages))
        request = [{"role": "user", "content": prompt}]
        response = client.chat.completions.create(model=model, messages=request)
        # Cut, so that it keeps to its 50 tokens whatever the model writes.
        return (response.choices[0].message.content or "Nothing so far.")[:160]

    registry = Registry(Tool(read_log))
    counted = Recorder(lambda history, sent: None, name="tokens", outcome=lambda call: "")
    messages = [
        {"role": "system", "content": "You find faults. Read one log at a time."},
        {"role": "user", "content": "Why is the site down? Read web, cache and database."},
    ]
    for _ in range(6):
        view = fit(messages, 300, count, summarise)
        counted(history=count(messages), sent=count(view))
        response = client.chat.completions.create(
            model=model, messages=view, tools=registry.schemas()
        )
        reply = response.choices[0].message
        messages.append(reply.model_dump(exclude_none=True))
        if not reply.tool_calls:
            return reply.content
        for call in reply.tool_calls:
            result = registry.call(call.function.name, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return None
