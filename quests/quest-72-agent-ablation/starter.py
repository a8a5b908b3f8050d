def run_ablation(client, model, question, expected, make_registry, skills, prices, max_steps=8):
    """Put one question to four agents, and return a list with a record of each.

    skills is [general, domain], each {"name": ..., "description": ...}.
        "bare"           no tools
        "tool"           make_registry([])
        "general skill"  make_registry([the general skill's name])
        "domain skill"   make_registry([both names])

    Each stage is a new conversation, of at most max_steps calls of the model. Its messages
    hold the question, "ANSWER:", and the names and descriptions of its own skills only.

    A record has these keys:
        "stage"    its name, as above
        "answer"   what follows "ANSWER:" on the last line that starts so, or None
        "right"    True if that is `expected`, apart from capitals, and otherwise False
        "tools"    the name in each tool call, in order
        "sql"      the "sql" of each call of query_database, whether or not it worked
        "skills"   the "name" of each call of read_skill that worked
        "dollars"  this stage's cost; prices is {"prompt": ..., "completion": ...} per million
        "error"    None, or text if the stage raised or ran out of steps. The others still run.
    """
    raise NotImplementedError("Write run_ablation in problem.py")
