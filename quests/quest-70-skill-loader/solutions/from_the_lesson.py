# Model-written from the downloaded folder alone, without sight of the checks. Nothing corrected.
import re
from pathlib import Path


def parse(text):
    """The front matter as a dict, and the body. Raises ValueError if there is no front matter."""
    match = re.fullmatch(r"---\n(.*?)\n---(\n.*)?", text, re.DOTALL)
    if not match:
        raise ValueError("no front matter")
    fields = {}
    for line in re.sub(r"\n +", " ", match[1]).splitlines():
        key, _, value = line.partition(":")
        fields[key] = value.lstrip(" >|").strip().strip("\"'")
    return fields, (match[2] or "").strip()


def load(folder):
    skills = []
    for file in sorted(Path(folder).glob("*/SKILL.md")):
        try:
            fields, body = parse(file.read_text(encoding="utf-8-sig"))
        except ValueError:
            continue
        if fields.get("name") and fields.get("description"):
            skills.append(
                {
                    "name": fields["name"],
                    "description": fields["description"],
                    "path": f"/skills/{file.parent.name}/SKILL.md",
                    "body": body,
                }
            )
    return skills


def find(skills, name):
    for skill in skills:
        if name in (skill["name"], skill["path"]):
            return skill
    return None


def list_skills(folder):
    return {skill["name"]: skill["description"] for skill in load(folder)}


def skills_prompt(folder):
    lines = [f"- {name}: {description}" for name, description in list_skills(folder).items()]
    return "Use read_skill to read any of these skills:\n" + "\n".join(lines)


def read_skill(folder, name):
    skill = find(load(folder), name)
    if skill is None:
        return f"Error: no skill {name}. The skills are: {', '.join(list_skills(folder))}"
    return skill["body"]


def reachable_skills(folder, name):
    skills = load(folder)
    found = []
    todo = [name]
    while todo:
        skill = find(skills, todo.pop())
        if skill and skill["name"] not in found:
            found.append(skill["name"])
            todo += re.findall(r"/skills/[\w-]+/SKILL\.md", skill["body"])
    return found
