import csv
import json
import re
import shutil
import signal
import subprocess
import zipfile
from contextlib import suppress

import psutil
import pytest
from support import CORPUS, QUEST_63, Dojo, write_files

RIGHT = (CORPUS / "right/beginner_while.py").read_bytes()
WRONG = (CORPUS / "wrong/always_initial.py").read_bytes()
MARKUP = "<script>alert(1)</script>"
CANVAS = {
    "aaron_1_10_problem.py": (CORPUS / "unruly/sys_exit_at_import.py").read_bytes(),
    "abel_2_11_problem.py": (CORPUS / "unruly/growing_list.py").read_bytes(),
    "carteralex_LATE_41207_880123_problem-1.py": RIGHT,
    "nairpriya_41188_12_problem.py": WRONG + f"\nprint({MARKUP!r})\n".encode(),
    "ศรีวงศ์ณิชา_41420_13_งาน.py": WRONG,
    "陈雨桐_41066_14_essay.docx": b"words",
    "=1+1.py": (CORPUS / "broken/missing_colon.py").read_bytes(),
}
SMALL_QUEST = {
    "quest.toml": 'format = 1\ntitle = "Small"\n[limits]\ncpu_seconds = 0.5',
    "starter.py": "def answer(): pass",
    "hidden/test_answer.py": """
        import os
        from problem import answer

        def test_answer():
            given = answer()
            if given == "end the judge":
                os._exit(1)
            assert given == 42
    """,
}


def reports(text):
    return {line["submission"]: line for line in map(json.loads, text.splitlines())}


def rows(folder):
    with open(folder / "grades.csv", encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """One run on a Canvas zip: the teacher, the run, and its folder of results."""
    folder = tmp_path_factory.mktemp("class")
    with zipfile.ZipFile(folder / "class.zip", "w") as archive:
        for name, content in CANVAS.items():
            archive.writestr(f"Lab 3/{name}", content)
        archive.writestr("__MACOSX/Lab 3/._x.py", "junk")
    teacher = Dojo(folder / "home", folder)
    run = teacher("grade", "63", "class.zip", "--seed", 7)
    assert run.returncode == 0, run.stderr
    return teacher, run, folder / "grades-quest-63-agent-loop"


def test_everyone_gets_a_report_whatever_their_neighbours_do(graded):
    _, _, out = graded
    found = reports((out / "reports.jsonl").read_text())

    assert list(found) == sorted(CANVAS)
    assert [name for name in found if found[name]["passed"]] == [list(CANVAS)[2]]
    assert [line["student"] for line in found.values() if not line["graded"]] == ["陈雨桐"]
    assert all(line["confined"] for line in found.values() if line["graded"])
    assert "no problem.py" in found["陈雨桐_41066_14_essay.docx"]["error"]


def test_the_summary(graded):
    _, run, out = graded
    [mistake, *_] = rows(out)["nairpriya"]["mistakes"].split("; ")
    screen = " ".join(run.stdout.split())

    assert "graded 6 of 7, 1 marked late" in screen
    assert re.search("100 1 ━+ 90-99 80-89 2 ━", screen)
    assert f"2 {mistake}" in screen.partition("Most common mistakes")[2]
    assert "Not graded 陈雨桐_41066_14_essay.docx It has no problem.py" in screen
    assert "--seed 7" in screen


def test_the_spreadsheet_and_the_pages(graded):
    _, _, out = graded
    table = rows(out)
    page = (out / table["nairpriya"]["feedback page"]).read_text(encoding="utf-8")

    alex = table["carteralex"]
    assert (alex["student_id"], alex["late"], alex["score"]) == ("41207", "late", "100")
    assert (table["'=1+1"]["score"], table["陈雨桐"]["score"]) == ("0", "")
    assert len(list((out / "feedback").iterdir())) == len(CANVAS)
    assert "<mark>" in page
    assert "&lt;script&gt;" in page
    assert MARKUP not in page


def test_a_seed_repeats_the_results_on_other_cores_and_writes_over_nothing(graded):
    teacher, _, out = graded
    before = (out / "reports.jsonl").read_text()

    again = teacher("grade", "63", "class.zip", "--seed", 7, "--json", "--jobs", 1)

    assert reports(again.stdout) == reports(before)
    assert rows(out.with_name(out.name + "-2")) == rows(out)


def test_student_code_reads_neither_classmates_nor_results(dojo):
    def prying(path):
        return (
            RIGHT
            + (
                f"\ntry:\n    open({str(path)!r})\nexcept PermissionError:\n    pass\n"
                "else:\n    del agent_loop\n"
            ).encode()
        )

    write_files(
        dojo.cwd / "class",
        {
            "a.py": prying(dojo.cwd / "class/b/problem.py"),
            "b/problem.py": prying(dojo.cwd / "out/grades.csv.unfinished"),
        },
    )

    found = reports(dojo("grade", "63", "class", "--json", "--out", "out").stdout)

    assert {name: line["score"] for name, line in found.items()} == {"a.py": 100, "b": 100}


def test_secret_checks_count_and_show_no_input(dojo):
    quest = shutil.copytree(QUEST_63, dojo.cwd / "quest")
    secret = '''
        import pytest
        from problem import agent_loop

        @pytest.mark.category("result")
        def test_password():
            """The secret rule."""
            approve = lambda draft: {"approved": True, "feedback": ""}
            assert agent_loop(lambda feedback: "swordfish", approve)["result"] == "other"
    '''
    write_files(quest, {"secret/test_password.py": secret})
    write_files(dojo.cwd, {"al.py": RIGHT})

    run = dojo("grade", quest, "al.py", "--json", "--out", "out")

    page = (dojo.cwd / "out/feedback/al.html").read_text(encoding="utf-8")
    assert reports(run.stdout)["al.py"]["score"] < 100
    assert "The secret rule." in page
    assert "swordfish" not in page + run.stdout


def test_a_quest_that_cannot_run_is_no_score(dojo):
    quest = shutil.copytree(QUEST_63, dojo.cwd / "quest")
    write_files(quest, {"secret/test_broken.py": "import no_such_module"})
    write_files(dojo.cwd, {"class/al.py": RIGHT, "class/bo.py": WRONG})

    run = dojo("grade", quest, "class", "--json", "--out", "out")

    assert (run.returncode, run.stdout) == (2, "")
    assert "no_such_module" in run.stderr
    assert not any((dojo.cwd / "out").iterdir())


def test_a_hang_and_a_lost_judge_cost_nobody_else_and_keep_the_order(dojo):
    quest = write_files(dojo.cwd / "quest", SMALL_QUEST)
    answers = {"a": "any(iter(int, 1))", "b": "'end the judge'"} | dict.fromkeys("cdefg", "42")
    write_files(
        dojo.cwd / "class",
        {f"{name}.py": f"def answer(): return {value}" for name, value in answers.items()},
    )

    run = dojo("grade", quest, "class", "--json")

    assert [line["score"] for line in reports(run.stdout).values()] == [0, None, *[100] * 5]
    assert run.returncode == 2
    assert "left 1 without a score" in run.stderr


def test_without_confinement_it_grades_only_when_told_to(dojo):
    write_files(dojo.cwd, {"class/al.py": RIGHT})

    refused = dojo("grade", "63", "class", env={"DOJO_SPAWN": "1"})
    left = [path.name for path in dojo.cwd.iterdir()]
    allowed = dojo("grade", "63", "class", "--json", "--unconfined", env={"DOJO_SPAWN": "1"})

    assert (refused.returncode, left) == (2, ["class"])
    assert "DOJO_SPAWN" in refused.stderr
    assert "--unconfined" in refused.stderr
    line = reports(allowed.stdout)["al.py"]
    assert (line["score"], line["confined"]) == (100, False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "no folder or file nowhere"),
        (["notes.txt"], "not a zip"),
        (["class", "--out", "."], "writes over nothing"),
        (["class", "--zip-encoding", "klingon"], "cp874"),
    ],
)
def test_a_job_that_cannot_be_done_leaves_nothing(dojo, arguments, cause):
    write_files(dojo.cwd, {"class/al.py": RIGHT, "notes.txt": "mine"})

    run = dojo("grade", "63", *arguments)

    assert run.returncode == 2
    assert cause in run.stderr
    assert {path.name for path in dojo.cwd.iterdir()} == {"class", "notes.txt"}


def test_names_in_a_windows_encoding_are_shown_with_the_option_that_reads_them(dojo):
    source = "# coding: cp874\n# คำตอบ\ndef answer(): return 42\n".encode("cp874")
    with zipfile.ZipFile(dojo.cwd / "class.zip", "w") as archive:
        archive.writestr("XXXX.py", source)
    content = (dojo.cwd / "class.zip").read_bytes().replace(b"XXXX", "ณิชา".encode("cp874"))
    write_files(dojo.cwd, {"class.zip": content})
    quest = write_files(dojo.cwd / "quest", SMALL_QUEST)

    first = dojo("grade", quest, "class.zip")
    again = dojo("grade", quest, "class.zip", "--zip-encoding", "cp874", "--out", "out")

    assert "--zip-encoding cp874 (Thai): ณิชา.py" in first.stderr
    assert again.stderr == ""
    assert "คำตอบ" in (dojo.cwd / "out/feedback/ณิชา.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("stop", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGHUP", 129), ("SIGKILL", -9)]
)
def test_a_stopped_run_leaves_its_results_no_process_and_no_table_that_looks_whole(
    dojo, stop, status
):
    quest = write_files(dojo.cwd / "quest", SMALL_QUEST)
    endless = {f"b{n}.py": "while True: pass" for n in range(100)}
    write_files(dojo.cwd / "class", {"a.py": "answer = 1"} | endless)

    with dojo.start(
        "grade",
        quest,
        "class",
        "--json",
        "--out",
        "out",
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as run:
        run.stdout.readline()
        judges = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(signal.Signals[stop])
        _, said = run.communicate(timeout=120)

    assert run.returncode == status
    assert ("The results so far are in out" in str(said)) == (stop == "SIGINT")
    assert judges
    for process in psutil.wait_procs(judges, timeout=5)[1]:
        with suppress(psutil.NoSuchProcess):
            assert process.status() == psutil.STATUS_ZOMBIE
    assert not (dojo.cwd / "out/grades.csv").exists()
    assert "\na.py,a," in (dojo.cwd / "out/grades.csv.unfinished").read_text(encoding="utf-8")
    assert "a.py" in reports((dojo.cwd / "out/reports.jsonl.unfinished").read_text())


def test_lang_translates_the_feedback_pages_and_not_the_tables(dojo):
    write_files(dojo.cwd / "class", {"kim.py": WRONG})

    dojo("grade", "63", "class", "--out", "out", "--lang", "zh-TW")

    page = (dojo.cwd / "out/feedback/kim.html").read_text(encoding="utf-8")
    assert '<html lang="zh-Hant">' in page and "需要修改的地方" in page and "第 2 輪" in page
    assert (dojo.cwd / "out/grades.csv").read_text(encoding="utf-8-sig").isascii()
