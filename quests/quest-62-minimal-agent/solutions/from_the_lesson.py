# Model-written from the downloaded folder alone, without sight of the checks. Nothing corrected.
import json


def run_tool(tools, call):
    for tool in tools:
        if tool.schema["function"]["name"] == call.function.name:
            try:
                result = tool(**json.loads(call.function.arguments))
                return result if isinstance(result, str) else json.dumps(result)
            except Exception as error:
                return f"Error: {error}"
    return f"Error: unknown tool {call.function.name}"


def run_agent(client, model, messages, tools, max_steps=10):
    schemas = [tool.schema for tool in tools]
    for _ in range(max_steps):
        response = client.chat.completions.create(model=model, messages=messages, tools=schemas)
        message = response.choices[0].message
        messages.append(message)
        if not message.tool_calls:
            return message.content
        for call in message.tool_calls:
            result = run_tool(tools, call)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return None
