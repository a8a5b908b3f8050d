"""Make dashboard.png and workbench.png: python docs/screenshots.py [dashboard] [workbench]

It needs dojo's dev extra, chromium, chromedriver, and fonts for Thai and Chinese.
"""

import re
import sys
import tempfile
from contextlib import closing
from pathlib import Path

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS.parent / "tests"))

from browser import Browser  # noqa: E402
from classes import Server, enrol, wait_until  # noqa: E402
from support import QUEST_63  # noqa: E402
from workbench import IGNORES_FEEDBACK, Bench  # noqa: E402

WIDTH = 1200


def dashboard() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        Server(Path(scratch), None, "--demo") as server,
        Browser() as browser,
    ):
        link = wait_until(lambda: re.search(r"\S+/sign-in/\S+", server.banner()), "the link")
        browser.resize(WIDTH, 800)
        browser.get(link[0])
        browser.press("Sign in")
        browser.resize(WIDTH, round(browser.find("footer").rect["y"]), scale=1.5)
        browser.save_screenshot(DOCS / "dashboard.png")


def workbench() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        Server(Path(scratch)) as server,
        closing(server.open()) as scope,
        Browser() as browser,
    ):
        browser.resize(1400, 780, scale=1.5)
        bench = Bench(browser, server.url)
        bench.sign_in(enrol(scope)[0].code)
        bench.open(QUEST_63.name)
        bench.paste(IGNORES_FEEDBACK)
        bench.click("#run")
        bench.says(".report-wrong", "expected")
        bench.saved()
        browser.save_screenshot(DOCS / "workbench.png")


if __name__ == "__main__":
    for picture in (dashboard, workbench):
        if picture.__name__ in sys.argv or not sys.argv[1:]:
            picture()
