messages = []


def chatbot(client, model, question):
    messages.append({"role": "user", "content": question})
    response = client.chat.completions.create(model=model, messages=messages)
    return response.choices[0].message.content


def workflow(client, model, text, language):
    summary = chatbot(client, model, f"Summarise this text:\n{text}")
    translation = chatbot(client, model, f"Translate this into {language}:\n{summary}")
    return chatbot(client, model, f"Polish this, in the same language:\n{translation}")


def router(client, small, large, question, branches):
    prompt = f"Reply with one label from {list(branches)} for this question:\n{question}"
    for model in (small, large):
        reply = chatbot(client, model, prompt)
        label = (reply or "").strip().lower()
        if label in branches:
            return branches[label](question)
    return None
