def run_gated(client, model, messages, registry, required, max_steps=10):
    """The agent loop, with tools that stay locked until their skills have been read.

    required is like {"query_database": ["sql", "trending"]}. Do not change it.
    registry has schemas() and call(name, arguments), and a tool read_skill(name).

    1. Loop as in quest 62. Return the model's answer, or None after max_steps calls of it.
    2. Do not run a tool until all of its skills have been read. Other tools run as usual.
    3. A refusal starts with "Error: ", and names read_skill and just the unread skills.
    4. A read counts only if its result does not start with "Error: ".
       Reading "/skills/x/SKILL.md" counts as reading "x".
    5. A read counts from the next step on, not for other calls in the same reply.
    6. Every call of run_gated starts with nothing read.
    """
    raise NotImplementedError("Write run_gated in problem.py")
