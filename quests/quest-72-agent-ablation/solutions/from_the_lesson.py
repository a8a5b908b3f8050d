# Model-written from the downloaded folder alone, without sight of the checks. Nothing corrected.
import json


def find_answer(text):
    for line in reversed((text or "").splitlines()):
        if line.strip().startswith("ANSWER:"):
            return line.strip().removeprefix("ANSWER:").strip()
    return None


def run_stage(client, model, question, registry, skills, prices, max_steps, record):
    prompt = "End your reply with a line like this:\nANSWER: your answer\n"
    for skill in skills:
        prompt += f"Skill {skill['name']}: {skill['description']}\n"
    messages = [{"role": "system", "content": prompt}, {"role": "user", "content": question}]
    options = {"tools": registry.schemas()} if registry else {}
    for _ in range(max_steps):
        response = client.chat.completions.create(model=model, messages=messages, **options)
        if response.usage:
            cost = response.usage.prompt_tokens * prices["prompt"]
            cost += response.usage.completion_tokens * prices["completion"]
            record["dollars"] += cost / 1_000_000
        message = response.choices[0].message
        messages.append(message)
        if not message.tool_calls:
            record["answer"] = find_answer(message.content)
            return
        for call in message.tool_calls:
            name = call.function.name
            record["tools"].append(name)
            result = registry.call(name, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
            try:
                arguments = json.loads(call.function.arguments)
            except ValueError:
                continue
            if name == "query_database" and isinstance(arguments, dict) and "sql" in arguments:
                record["sql"].append(arguments["sql"])
            if name == "read_skill" and not result.startswith("Error: "):
                record["skills"].append(arguments["name"])
    record["error"] = "Ran out of steps."


def run_ablation(client, model, question, expected, make_registry, skills, prices, max_steps=8):
    stages = [("bare", []), ("tool", []), ("general skill", skills[:1]), ("domain skill", skills)]
    records = []
    for stage, own in stages:
        record = {
            "stage": stage,
            "answer": None,
            "right": False,
            "tools": [],
            "sql": [],
            "skills": [],
            "dollars": 0,
            "error": None,
        }
        try:
            registry = None if stage == "bare" else make_registry([each["name"] for each in own])
            run_stage(client, model, question, registry, own, prices, max_steps, record)
        except Exception as error:
            record["error"] = str(error)
        if record["answer"] is not None:
            record["right"] = record["answer"].lower() == expected.lower()
        records.append(record)
    return records
