def list_skills(folder):
    """Return {name: description} for each file folder/*/SKILL.md.

    Both come from the file's front matter: the lesson has a parser that you may copy.
    Skip a file that cannot be read as UTF-8, has no front matter, or lacks either value.
    """
    raise NotImplementedError("Write list_skills in problem.py")


def skills_prompt(folder):
    """Return text for the system prompt: every name and description, and no body."""
    raise NotImplementedError("Write skills_prompt in problem.py")


def read_skill(folder, name):
    """Return the body of one skill, given its name or a path like "/skills/x/SKILL.md".

    name comes from the model, so it must never reach a file outside folder. For anything
    but a skill, return text that starts with "Error: " and has the name of every skill.
    """
    raise NotImplementedError("Write read_skill in problem.py")


def reachable_skills(folder, name):
    """Return a list of the names of this skill and of all that its links lead to, once each.

    A link is a path like /skills/x/SKILL.md in a body. Follow links in the linked skills too.
    Links may go round in a circle. Pass over a link that leads to no skill.
    """
    raise NotImplementedError("Write reachable_skills in problem.py")
