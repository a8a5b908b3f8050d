# Model-written from the downloaded folder alone, without sight of the checks. Nothing corrected.
def chatbot(client, model, question):
    response = client.chat.completions.create(
        model=model, messages=[{"role": "user", "content": question}]
    )
    return response.choices[0].message.content


def workflow(client, model, text, language):
    summary = chatbot(client, model, f"Summarise this text:\n\n{text}")
    translation = chatbot(client, model, f"Translate this summary into {language}:\n\n{summary}")
    return chatbot(client, model, f"Polish this translated text:\n\n{translation}")


def router(client, small, large, question, branches):
    prompt = f"Reply with one of these labels only: {', '.join(branches)}\n\nQuestion: {question}"
    for model in (small, large):
        reply = chatbot(client, model, prompt)
        label = (reply or "").strip().lower()
        if label in branches:
            return branches[label](question)
    return None
