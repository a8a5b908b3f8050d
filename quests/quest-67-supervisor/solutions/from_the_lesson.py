# Model-written from the downloaded folder alone, without sight of the checks. Nothing corrected.
import json


def is_step(step):
    return (
        isinstance(step, dict)
        and isinstance(step.get("name"), str)
        and isinstance(step.get("step"), str)
        and isinstance(step.get("needs"), list)
        and all(isinstance(need, str) for need in step["needs"])
    )


def make_plan(client, model, task):
    prompt = (
        "Split this task into steps. Reply with a JSON list, like "
        '[{"name": "a", "step": "what to do", "needs": ["names of other steps"]}]\n\n' + task
    )
    response = client.chat.completions.create(
        model=model, messages=[{"role": "user", "content": prompt}]
    )
    text = response.choices[0].message.content or ""
    fallback = [{"name": "task", "step": task, "needs": []}]
    try:
        plan = json.loads(text[text.index("[") : text.rindex("]") + 1])
    except ValueError:
        return fallback
    if not plan or not all(is_step(step) for step in plan):
        return fallback
    if len({step["name"] for step in plan}) < len(plan):
        return fallback
    return plan


def run_step(step, answers, workers, tries):
    text = step["step"]
    for worker in workers:
        for _ in range(tries):
            try:
                result = worker(text, {need: answers[need] for need in step["needs"]})
            except Exception as error:
                result = {"status": "incomplete", "reason": str(error), "remaining": step["step"]}
            if result["status"] == "complete":
                return result
            text = (
                f"{step['step']}\nThe last attempt failed: {result['reason']}\n"
                f"Still to do: {result['remaining']}"
            )
    return result


def run_plan(plan, workers, tries=2):
    answers, gaps, waiting = {}, {}, list(plan)
    while True:
        ready = [step for step in waiting if all(need in answers for need in step["needs"])]
        if not ready:
            break
        step = ready[0]
        waiting.remove(step)
        result = run_step(step, answers, workers, tries)
        if result["status"] == "complete":
            answers[step["name"]] = result["answer"]
        else:
            gaps[step["name"]] = result["reason"]
    for step in waiting:
        missing = [need for need in step["needs"] if need not in answers]
        gaps[step["name"]] = f"It needs {missing}"
    return {"status": "incomplete" if gaps else "complete", "answers": answers, "gaps": gaps}
