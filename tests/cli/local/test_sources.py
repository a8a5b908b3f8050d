"""Quests from git repositories and zip files, all of them made here and served on loopback."""

import http.server
import shutil
import socket
import subprocess
import threading
import zipfile

import pytest
from student_support import RIGHT, as_json, small_quest, write_answer

from dojo.cli.local.sources import git, web
from dojo.cli.local.sources.address import address_in
from dojo.cli.local.sources.fetching import fetch_one
from dojo.grader import DojoError

PRIVATE = {"secret/test_more.py": "PRIVATE = 1", "solutions/reference.py": "PRIVATE = 2"}


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        name = self.path.split("/")[1]
        if name == "moved":
            self.send_response(302)
            self.send_header("Location", self.path.removeprefix("/moved/").replace("~", "/"))
        elif name == "private.git":
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="quests"')
        else:
            return super().do_GET()
        return self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def served(tmp_path):
    """A folder, and its URL."""
    folder = tmp_path / "served"
    folder.mkdir()
    with http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), lambda *args: Handler(*args, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def fetch(dojo, monkeypatch):
    monkeypatch.setenv("DOJO_HOME", str(dojo.home))
    return lambda source: fetch_one(address_in(str(source)))


def publish(work, bare):
    shutil.rmtree(bare, ignore_errors=True)
    for command in (
        ["init", "-q"],
        ["add", "."],
        ["-c", "user.name=A", "-c", "user.email=a@example.org", "commit", "-qm", "Quests"],
        ["clone", "-q", "--bare", ".", bare],
        ["-C", bare, "update-server-info"],
    ):
        subprocess.run(["git", *command], cwd=work, check=True)


@pytest.mark.parametrize(
    "source",
    [
        "{url}/double.git",
        "{url}/double.zip",
        "{url}/moved/~link?id=7",
        "{uri}/double.git",
        "{folder}/double.git",
        "{folder}/double.zip",
    ],
)
def test_a_download_outlasts_its_source_and_has_nothing_private(dojo, tmp_path, served, source):
    folder, url = served
    quest = small_quest(tmp_path / "author" / "double", **PRIVATE)
    shutil.make_archive(folder / "double", "zip", quest.parent)
    shutil.copy(folder / "double.zip", folder / "link")
    publish(quest, folder / "double.git")

    result = dojo("download", source.format(url=url, uri=folder.as_uri(), folder=folder))
    shutil.rmtree(folder)
    shutil.rmtree(quest)

    assert result.returncode == 0, result.stderr
    write_answer(dojo.cwd / "double", RIGHT)
    assert as_json(dojo, "test", cwd=dojo.cwd / "double")["score"] == 100
    kept = [path for top in (dojo.home, dojo.cwd) for path in top.rglob("*") if path.is_file()]
    assert not [path for path in kept if b"PRIVATE" in path.read_bytes()]


def test_a_quest_is_chosen_from_a_folder_as_from_a_repository(dojo, tmp_path):
    shelf = tmp_path / "course"
    small_quest(shelf / "zz-one")
    assert "cd zz-one" in dojo("download", shelf).stdout
    small_quest(shelf / "zz-two")

    several = dojo("download", shelf)

    assert several.returncode == 2
    assert f"{shelf}#zz-one" in several.stderr
    for unclear in ("zz", "three"):
        assert f"{shelf}#zz-two" in dojo("download", f"{shelf}#{unclear}").stderr
    assert "cd zz-two" in dojo("download", f"{shelf}#two").stdout


def test_a_repository_of_quests_is_listed_and_renewed(dojo, tmp_path, served):
    folder, url = served
    for name in ("zz-one", "zz-two"):
        small_quest(tmp_path / "author" / "quests" / name)
    publish(tmp_path / "author", folder / "course.git")
    source = url.replace("//", "//ann:hunter2@") + "/course.git"

    assert f"{url}/course.git#zz-one" in dojo("download", source).stderr
    assert f'"{url}/course.git#zz-two"' in dojo("download", f"{source}#nothing").stderr
    assert "cd zz-two" in dojo("download", f"{source}#two").stdout
    dojo("config", "quests", source)
    small_quest(tmp_path / "author" / "quests" / "zz-three")
    publish(tmp_path / "author", folder / "course.git")
    shown = dojo("config", "quests", source).stdout

    assert shown.count(f"{url}/course.git") == 1
    assert "hunter2" not in shown + (dojo.home / "settings.json").read_text()
    assert {"zz-one", "zz-two", "zz-three"} <= {quest["id"] for quest in as_json(dojo, "list")}


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("{url}/none.zip", "answered 404"),
        ("{url}/none.git", "git says"),
        ("{url}/private.git", "prompts disabled"),
        ("{url}/page.zip", "not a zip"),
        ("{url}/moved/ftp:~~127.0.0.1~a.zip", "over ftp"),
        ("{folder}/none.zip", "no such file"),
        ("{folder}/page.zip", "not a sound zip"),
    ],
)
def test_a_source_that_gives_no_quest_says_why(fetch, served, source, words):
    folder, url = served
    (folder / "page.zip").write_text("<html>Sign in</html>")

    with pytest.raises(DojoError, match=words):
        fetch(source.format(url=url, folder=folder))


@pytest.mark.parametrize(
    "source", ["http://example.invalid/a.zip", "ext::true", "ssh://-oOption/a", "https://[/a"]
)
def test_an_unsafe_address_is_refused_as_it_is_read(source):
    with pytest.raises(DojoError):
        address_in(source)


@pytest.mark.parametrize(
    ("name", "content", "mode", "words"),
    [
        ("../outside.py", "", 0o100644, "not a plain path"),
        ("hidden/test_link.py", "../../outside.py", 0o120777, "is a link"),
        ("hidden/more", "../..", 0o120777, "is a link"),
        ("big", "0" * 50_000_001, 0o100644, "over the limit"),
        ("quest.toml", "format = ", 0o100644, "not valid TOML"),
    ],
    ids=["escape", "link", "linked-folder", "large", "manifest"],
)
def test_a_bad_zip_changes_nothing(fetch, dojo, tmp_path, name, content, mode, words):
    with zipfile.ZipFile(tmp_path / "bad.zip", "w") as archive:
        if name != "quest.toml":
            archive.writestr("quest.toml", 'format = 1\ntitle = "Bad"')
        entry = zipfile.ZipInfo(name)
        entry.external_attr = mode << 16
        archive.writestr(entry, content, zipfile.ZIP_DEFLATED)

    with pytest.raises(DojoError, match=words):
        fetch(tmp_path / "bad.zip")

    assert not (dojo.home / "sources").exists()


@pytest.mark.parametrize("name", ["a.git", "a.zip"])
def test_a_silent_server_is_given_up(fetch, monkeypatch, name):
    for module in (git, web):
        monkeypatch.setattr(module, "MOST_SILENT_SECONDS", 0.3)

    with socket.create_server(("127.0.0.1", 0)) as server, pytest.raises(DojoError, match="answer"):
        fetch(f"http://127.0.0.1:{server.getsockname()[1]}/{name}")
