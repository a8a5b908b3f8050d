from openai import OpenAI

LABELS = ("bug", "billing", "other")
client = OpenAI()


def label(ticket):
    messages = [
        {"role": "system", "content": f"Answer with one of: {', '.join(LABELS)}."},
        {"role": "user", "content": ticket},
    ]
    reply = client.chat.completions.create(model="gpt-5", messages=messages)
    said = (reply.choices[0].message.content or "").strip().lower().rstrip(".")
    return said if said in LABELS else "other"
