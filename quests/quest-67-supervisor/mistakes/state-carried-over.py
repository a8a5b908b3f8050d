import json

PLANNER = (
    "Split the task into a few steps. Reply with only a JSON list like "
    '[{"name": "find", "step": "what to do", "needs": ["names of earlier steps"]}].'
)


def is_step(step):
    return (
        isinstance(step, dict)
        and isinstance(step.get("name"), str)
        and isinstance(step.get("step"), str)
        and isinstance(step.get("needs"), list)
        and all(isinstance(need, str) for need in step["needs"])
    )


def make_plan(client, model, task):
    messages = [{"role": "system", "content": PLANNER}, {"role": "user", "content": task}]
    response = client.chat.completions.create(model=model, messages=messages)
    text = response.choices[0].message.content or ""
    try:
        plan = json.loads(text[text.index("[") : text.rindex("]") + 1])
    except ValueError:
        plan = []
    if plan and all(map(is_step, plan)) and len({step["name"] for step in plan}) == len(plan):
        return plan
    return [{"name": "task", "step": task, "needs": []}]


def attempt(step, answers, workers, tries):
    text = step["step"]
    for worker in workers:
        for _ in range(tries):
            context = {need: answers[need] for need in step["needs"]}
            try:
                result = worker(text, context)
            except Exception as error:
                result = {"status": "incomplete", "reason": str(error), "remaining": step["step"]}
            if result["status"] == "complete":
                return result
            text = f"{step['step']}\nLast try: {result['reason']}\nLeft: {result['remaining']}"
    return result


def run_plan(plan, workers, tries=2):
    answers, gaps = {}, {}
    waiting = plan
    while ready := [step for step in waiting if all(need in answers for need in step["needs"])]:
        step = ready[0]
        waiting.remove(step)
        result = attempt(step, answers, workers, tries)
        if result["status"] == "complete":
            answers[step["name"]] = result["answer"]
        else:
            gaps[step["name"]] = result["reason"]
    for step in waiting:
        missing = [need for need in step["needs"] if need not in answers]
        gaps[step["name"]] = f"Not run, because it needs {', '.join(missing)}."
    return {"status": "incomplete" if gaps else "complete", "answers": answers, "gaps": gaps}
