def chatbot(client, model, question):
    """Ask the model once, and return the text of its reply.

    response = client.chat.completions.create(model=..., messages=[...])
    A message is {"role": "user", "content": "some text"}.
    The reply's text is response.choices[0].message.content.
    """
    raise NotImplementedError("Write chatbot in problem.py")


def workflow(client, model, text, language):
    """Summarise the text, translate the summary, and polish the translation.

    1. Always three calls, in that order. Each prompt has its step's word:
       "summarise", "translate" (with the language), "polish".
    2. Each step is sent the reply of the step before it, and no earlier text.
    3. Return the last reply.
    """
    raise NotImplementedError("Write workflow in problem.py")


def router(client, small, large, question, branches):
    """Let a model pick one of the branches, a dict of {label: function}.

    1. Ask the small model, with the question and every label in the prompt.
    2. A reply is valid if it is a label after .strip().lower(). It may be None.
    3. Only if it is not valid, ask the large model in the same way.
    4. Return branches[label](question), or None if neither reply is valid.
    """
    raise NotImplementedError("Write router in problem.py")
