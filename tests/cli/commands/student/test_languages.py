"""dojo's own words in the terminal."""

import re
import subprocess
import sys

from rich.cells import cell_len
from student_support import as_json, download


def test_a_thai_student_reads_thai_and_a_program_reads_english(dojo):
    dojo("config", "lang", "th")
    folder = download(dojo, answer="wrong/no_guard.py")

    screen = dojo("test", "--junit", "report.xml", env={"COLUMNS": "60"}).stdout
    report = as_json(dojo, "test")
    visible = subprocess.run(
        [sys.executable, "-X", "utf8", "test.py"], cwd=folder, capture_output=True, encoding="utf-8"
    )

    assert "แก้ไข problem.py แล้วรัน: dojo test" in screen and "Hint" not in screen
    assert max(map(cell_len, screen.splitlines())) <= 60
    assert {check["message"].isascii() for check in report["checks"]} == {True}
    assert "Hint: " in (folder / "report.xml").read_text(encoding="utf-8")
    assert "ให้คำใบ้ถัดไป" in (folder / "README.md").read_text(encoding="utf-8")
    assert "ข้อตรวจที่มองเห็นได้" in visible.stdout
    assert "ไม่มีเควสต์ 'zzz'" in dojo("download", "zzz").stderr


def test_help_follows_the_system(dojo):
    listed = dojo("--help", env={"LANGUAGE": "zh_TW"}).stdout

    assert re.search("hint +取得下一則提示。", listed)
    assert re.search("serve +Run a class", listed)


def test_a_language_that_cannot_be_given_is_said_once(dojo):
    first, second = (dojo("history", "--lang", "fr") for _ in range(2))
    narrow = dojo("history", "--lang", "th", env={"PYTHONIOENCODING": "cp1252"})

    assert "not translated into 'fr'" in first.stderr and second.stderr == ""
    assert "cannot show th" in narrow.stderr
    assert first.stdout == narrow.stdout == dojo("history").stdout


def test_the_class_refuses_in_the_students_language(dojo, server):
    result = dojo("login", "WRONG", "--server", server.url, "--lang", "zh-Hans")

    assert "这个班级没有这个登录码。" in result.stderr


def test_the_example_and_a_mistyped_command_are_in_the_students_language(dojo):
    dojo("config", "lang", "zh-Hant")
    download(dojo)

    mistyped = dojo("test", "--htm")

    assert "你的迴圈改進一句標語" in dojo("run").stdout
    assert "沒有任何檢查的標題含有 'zzz'。" in dojo("test", "-k", "zzz").stderr
    assert mistyped.returncode == 2
    assert mistyped.stderr.splitlines() == [
        "沒有 --htm 這個選項。",
        "你是指 --html 嗎？",
        "查看指令的寫法：dojo test --help",
    ]
    assert "這個指令需要 " in dojo("login").stderr
    assert "No such option" in dojo("test", "--json", "--htm").stderr
