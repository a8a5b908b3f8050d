import json
import re


def make_plan(client, model, task):
    prompt = f"Task: {task}\nGive a JSON array of objects with the keys name, step and needs."
    reply = client.chat.completions.create(
        model=model, messages=[{"role": "user", "content": prompt}], temperature=0
    )
    try:
        steps = json.loads(re.search(r"\[.*\]", reply.choices[0].message.content, re.S)[0])
        names = []
        for step in steps:
            match step:
                case {"name": str(name), "step": str(), "needs": [*needs]} if name not in names:
                    "".join(needs)
                    names.append(name)
                case _:
                    raise ValueError(step)
        if names:
            return steps
    except (TypeError, ValueError):
        pass
    return [{"name": "task", "step": task, "needs": []}]


def run_plan(plan, workers, tries=2):
    steps = {step["name"]: step for step in plan}
    report = {"answers": {}, "gaps": {}, "attempts": 0}
    visited = set()

    def done(name):
        if name in steps and name not in visited:
            visited.add(name)
            run(name, steps[name])
        return name in report["answers"]

    def run(name, step):
        if blocked := [need for need in step["needs"] if not done(need)]:
            report["gaps"][name] = "blocked by " + " and ".join(blocked)
            return
        notes = []
        for worker in (worker for worker in workers for _ in range(tries)):
            report["attempts"] += 1
            context = {key: text for key, text in report["answers"].items() if key in step["needs"]}
            try:
                result = worker("\n".join([step["step"], *notes]), context)
            except Exception as error:
                result = {"status": "incomplete", "reason": repr(error), "remaining": "all of it"}
            if result["status"] != "incomplete":
                report["answers"][name] = result["answer"]
                return
            notes.append(f"{result['reason']} (still to do: {result['remaining']})")
        report["gaps"][name] = "; ".join(notes)

    for name in steps:
        done(name)
    return report | {"status": "incomplete" if report["gaps"] else "complete"}
