import pytest
from support import write_files

from dojo.grader import unpack
from dojo.server.courses import quests
from dojo.server.people import accounts


@pytest.mark.slow
@pytest.mark.parametrize("afar", [False, True], ids=["local", "over-the-api"])
def test_stray_files_are_named_and_left_out(dojo, server, afar):
    name, strays = f"strays-{afar}", ["codes.csv", "hidden/backup.sqlite3", "secrets/test_more.py"]
    dojo("author", "new", name)
    write_files(dojo.cwd / name, dict.fromkeys([*strays, *(f"venv/{n}" for n in range(12))], "x"))
    dojo.env["DOJO_PUBLISH_TOKEN"] = accounts.issue_token(server.scope, "publish")
    where = ("--server", server.url) if afar else ("--data", server.data)

    result = dojo("author", "publish", name, *where)

    assert result.returncode == 0
    assert all(stray in result.stdout for stray in [*strays, "and 2 more in venv/"])
    given = unpack(quests.student_bundle(server.scope, quests.get_quest(server.scope, name)))
    assert "quest.toml" in given and b"x" not in given.values()


def test_a_quest_that_needs_a_file_it_does_not_declare_is_not_published(dojo, server):
    dojo("author", "new", "needy")
    reads = "import pathlib\n(pathlib.Path(__file__).parent.parent / 'cases.txt').read_text()\n"
    write_files(dojo.cwd / "needy", {"cases.txt": "1", "hidden/conftest.py": reads})

    result = dojo("author", "publish", "needy", "--data", server.data)

    assert result.returncode == 1
    assert "cases.txt" in result.stdout and "Nothing was published" in result.stdout
    assert "needy" not in [quest.id for quest in quests.list_quests(server.scope)]
