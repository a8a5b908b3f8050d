"""Your agent follows a note from one file to another, and gets over a wrong name."""

from problem import run_agent

from dojo.grader.standins.model import Tool, use

FILES = {
    "notes.txt": "The meeting has moved. See plan.txt for the new day.",
    "plan.txt": "Meeting: Thursday at 10.",
}
SCRIPT = [
    use("read_file", path="note.txt"),
    use("read_file", path="notes.txt"),
    use("read_file", path="plan.txt"),
    "The meeting is on Thursday at 10.",
]


def read_file(path: str):
    """Read a text file, and return what is in it."""
    if path not in FILES:
        raise FileNotFoundError(f"There is no {path}. The files are {', '.join(FILES)}.")
    return FILES[path]


def main(client, model):
    messages = [{"role": "user", "content": "When is the meeting? Start by reading my notes."}]
    return run_agent(client, model, messages, [Tool(read_file)], 8)
