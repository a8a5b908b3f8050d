"""Make dashboard.png from the sample class: python docs/screenshots.py

It needs dojo's dev extra, chromium, chromedriver, and fonts for Thai and Chinese.
"""

import re
import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS.parent / "tests"))

from browser import Browser  # noqa: E402
from classes import Server, wait_until  # noqa: E402

WIDTH = 1200


def main() -> None:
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


if __name__ == "__main__":
    main()
