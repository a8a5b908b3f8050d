from functools import reduce


def ask(client, model, instruction, text):
    response = client.chat.completions.create(
        model=model,
        temperature=0,
        messages=(
            {"role": "system", "content": instruction},
            {"role": "user", "content": [{"type": "text", "text": text}]},
        ),
    )
    return response.model_dump()["choices"][0]["message"]["content"]


def chatbot(client, model, question):
    return ask(client, model, "You are a helpful assistant.", question).strip()


def workflow(client, model, text, language):
    steps = [
        "SUMMARIZE the user's text. It will be translated later.",
        f"TRANSLATE the user's summary into {language.upper()}.",
        "POLISH the user's translated summary.",
    ]
    return reduce(lambda so_far, step: ask(client, model, step, so_far), steps, text)


def router(client, small, large, question, branches):
    def pick(model):
        reply = ask(client, model, "Answer with one of: " + " | ".join(sorted(branches)), question)
        return None if reply is None else branches.get(reply.lower().strip())

    branch = pick(small) or pick(large)
    return branch(question) if branch else None
