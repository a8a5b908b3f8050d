import copy


def size(messages, count):
    return sum(count([message]) for message in messages)


def fit(messages, budget, count, summarise):
    view = copy.deepcopy(messages)
    if size(view, count) > budget:
        for message in view:
            if "tool_call_id" in message and message["content"][200:]:
                message["content"] = f"{message['content']:.200}[clipped]"
    if size(view, count) <= budget:
        return view

    used = count(view[:2]) + 50
    if used > budget:
        raise ValueError(f"The budget must be at least {used}.")
    cut = len(view)
    for start in reversed([n for n in range(2, len(view)) if view[n]["role"] != "tool"]):
        used += count(view[start:cut])
        if used > budget:
            break
        cut = start
    view[2:cut] = [{"role": "user", "content": summarise(messages[2:cut])}]
    return view
