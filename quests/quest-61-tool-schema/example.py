"""A model reads your schemas and asks for a tool, and your registry runs it."""

from problem import Registry, tool

from dojo.grader.standins import Recorder
from dojo.grader.standins.model import use

SCRIPT = [
    use("forecast", town="Lampang"),
    use("weather", city="Lampang", days=2),
    "Lampang will be sunny on both days.",
]


def main(client, model):
    def weather(city: str, days: int = 1):
        """Get the forecast for a city, one entry for each day."""
        return {"city": city, "forecast": ["sunny"] * min(days, 7)}

    registry = Registry([tool(weather)])
    call_tool = Recorder(lambda name, text: registry.call(name, text), name="registry.call")
    messages = [{"role": "user", "content": "What is the weather in Lampang for the next 2 days?"}]
    for _ in range(5):
        response = client.chat.completions.create(
            model=model, messages=messages, tools=registry.schemas()
        )
        message = response.choices[0].message
        messages.append(message)
        if not message.tool_calls:
            break
        for call in message.tool_calls:
            result = call_tool(call.function.name, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return {"schemas": registry.schemas(), "answer": message.content}
