"""Pages that hold a report are printed, and the PDF is read back."""

import base64
import subprocess
from contextlib import closing

from browser import Browser
from classes import Server, enrol, hand_in, wait_until
from student_support import download
from support import QUEST_63

from dojo.grader import load_quest
from dojo.server.people import students

WORDS = [f"word{number}x" for number in range(60)]
LINES = [f"line{number}x" for number in range(25)]
WRONG = f"""
def agent_loop(generator, reviewer, max_iterations=5):
    print(*(f"line{{number}}x" for number in range(25)), sep="\\n")
    return []  # {" ".join(WORDS)}
""".encode()


def assert_prints_whole(browser):
    pdf = base64.b64decode(browser.print_page())
    text = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True)
    text = text.stdout.decode()
    failures = len(browser.find_elements("css selector", ".report-failure"))
    assert failures > 20
    assert text.count("line24x") >= failures
    assert set(WORDS + LINES) <= set(text.split())


def test_the_saved_page_and_the_submissions_page(dojo, tmp_path):
    download(dojo, "63", WRONG.decode())
    page = tmp_path / "report.html"
    assert dojo("test", "--html", page).returncode == 1

    (tmp_path / "server").mkdir()
    with (
        Browser() as browser,
        Server(tmp_path / "server", None, "--graders", 1) as server,
        closing(server.open()) as scope,
    ):
        browser.get(page.as_uri())
        assert_prints_whole(browser)

        [invitation] = enrol(scope)
        student = students.get_student(scope, invitation.id)
        work = hand_in(scope, student, WRONG, load_quest(QUEST_63).id)
        browser.get(f"{server.url}/c/main/submissions/{work.receipt}")
        browser.find("#code").send_keys(invitation.code)
        browser.follow(browser.find("main button").click)
        wait_until(lambda: "report-failure" in browser.page_source)
        assert_prints_whole(browser)

        browser.get(f"{browser.current_url}?lang=zh-Hans")
        assert "你的函数返回了 []，它不是 dict。" in browser.text()


def test_the_list_of_checks_is_in_line_whatever_the_width_of_a_status(dojo, tmp_path):
    download(dojo, answer="wrong/no_guard.py")
    page = tmp_path / "report.html"
    dojo("test", "--lang", "th", "--html", page)

    with Browser() as browser:
        browser.get(page.as_uri())
        titles = browser.find_elements("css selector", ".report-checks li > :last-child")
        assert len({title.location["x"] for title in titles}) == 1
