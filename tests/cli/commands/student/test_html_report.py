from student_support import download

WRONG = "def agent_loop(generator, reviewer, max_iterations=5):\n    return []\n"


def test_the_page_is_in_the_students_language_and_replaces_only_itself(dojo):
    folder = download(dojo, "63", WRONG)
    (folder / "mine.html").write_text("<p>Mine</p>")

    assert dojo("test", "--html", "report.html").returncode == 1
    # Neither --json nor a terminal that has no Chinese changes the page.
    arguments = ("test", "--html", "report.html", "--json", "--lang", "zh-Hant", "-k", "result")
    assert dojo(*arguments, env={"PYTHONIOENCODING": "ascii"}).returncode == 1
    refusals = [dojo("test", "--html", name).returncode for name in ("mine.html", "problem.py")]

    page = (folder / "report.html").read_text(encoding="utf-8")
    assert '<html lang="zh-Hant">' in page and "需要修改的地方" in page
    assert "你的函式回傳了 []，它不是 dict。" in page and "    return []" in page
    assert refusals == [2, 2]
    assert (folder / "mine.html").read_text() == "<p>Mine</p>"
    assert (folder / "problem.py").read_text() == WRONG
