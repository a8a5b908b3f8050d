def run_agent(client, model, messages, tools, max_steps=10):
    """Let the model use tools until it answers. Return the answer, or None at the cap.

    messages is the caller's list. tools is a list of functions, each with a `schema`;
    a tool's name is schema["function"]["name"].

    1. Each step sends the whole history, with every tool's schema as tools=[...].
    2. A reply with no tool calls is the answer: return its content.
    3. Run each call once, in order. Send a str result as it is, others as JSON.
    4. Append each reply to messages, then one result for each of its calls:
       {"role": "tool", "tool_call_id": call.id, "content": text}
       Add nothing else, and never change or remove a message.
    5. An unknown tool, bad arguments or an exception from the tool gives a result
       that starts with "Error" and has the tool's name or the exception's message.
    6. Call the model at most max_steps times. Then return None.
    7. Let an exception from the client through.
    """
    raise NotImplementedError("Write run_agent in problem.py")
