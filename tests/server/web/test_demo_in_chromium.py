"""`dojo serve --demo`, used in a real browser."""

import re

import pytest
import requests
from browser import Browser
from classes import Server, wait_until
from selenium.webdriver import ActionChains, Keys
from support import QUEST_63

from dojo.grader.judge.client import Grader
from dojo.grader.quest.catalog import quest_folders
from dojo.grader.quest.folder import load_quest
from dojo.server.demo import sample_class as demo

FAULTS = """
const page = document.documentElement, faults = [];
if (page.scrollWidth > page.clientWidth) faults.push("wider than the screen");
if (!document.querySelector("main h1")) faults.push("no main heading");
if (getComputedStyle(document.querySelector(".bar")).display != "flex") faults.push("no styles");
for (const field of document.querySelectorAll("input:not([type=hidden])"))
  if (!field.labels.length && !field.ariaLabel) faults.push("no label on " + field.name);
for (const loaded of performance.getEntriesByType("resource"))
  if (!loaded.name.startsWith(location.origin)) faults.push("loaded " + loaded.name);
return faults;
"""
LINKS = "return [...document.querySelectorAll('a[href^=\"/\"]')].map(link => link.pathname)"


def tab_to(browser, words):
    for _ in range(60):
        ActionChains(browser).send_keys(Keys.TAB).perform()
        if words in browser.switch_to.active_element.text:
            outline = browser.switch_to.active_element.value_of_css_property("outline-style")
            assert outline != "none"
            return
    pytest.fail(f"The Tab key never reached {words!r}.")


def enter(browser, typed=""):
    browser.follow(ActionChains(browser).send_keys(typed + Keys.ENTER).perform)


def visit_each_kind_of_page(browser, url, *first):
    """On a small phone. Returns the kinds that links lead to."""
    browser.resize(320, 640)
    waiting, kinds = [*first, "/"], set()
    while waiting:
        path = waiting.pop(0)
        kind = re.sub(
            r"/(demo-[^/]+|quest-[^/]+|[0-9a-f]+)(?=/|$)", "/*", path.removeprefix("/c/main")
        )
        if kind not in kinds and "." not in path:
            kinds.add(kind)
            browser.get(url + path)
            assert browser.execute_script(FAULTS) == [], path
            assert "Sample class" in browser.find(".sample").text
            waiting += browser.execute_script(LINKS)
    assert browser.get_log("browser") == []
    browser.resize(1280, 900)
    return kinds


def as_a_student(browser, url, code):
    browser.get(url)
    wait_until(lambda: browser.switch_to.active_element.get_attribute("id") == "code")
    enter(browser, code)
    assert browser.find("h1").text == "Sample 01"
    assert browser.execute_script("return document.cookie") == ""
    passed = browser.find(".roomy a:has(.score.full)").get_dom_attribute("href")
    assert "/quests/*/solution" in visit_each_kind_of_page(browser, url, passed)


def follow_a_stuck_student_by_keyboard(browser, url):
    browser.get(url)
    assert browser.find(".tiles div:last-child b").text == "0"
    tab_to(browser, "Skip to the content")
    tab_to(browser, "Patient Retry: ")
    enter(browser)
    assert "model(" in browser.find(".report-trace").text
    assert browser.find(".report-source .k").text == "def"
    tab_to(browser, "override")
    enter(browser)
    browser.find("#score").send_keys("62.5", Keys.TAB)
    enter(browser, "อธิบายได้ 解释得好")
    assert browser.find(".tiles b").text == "62.5"
    assert browser.find("#reason").get_attribute("value") == "อธิบายได้ 解释得好"


def import_a_roster_and_save_its_codes(browser, folder):
    (folder / "roster.csv").write_text("name,email\nSample 示例,s@example.edu\n", encoding="utf-8")
    browser.press("Students")
    browser.find("#roster").send_keys(str(folder / "roster.csv"))
    browser.press("Import")
    browser.press("Confirm the import")
    browser.labelled("Download as CSV").click()
    saved = folder / "access-codes.csv"
    text = wait_until(lambda: saved.exists() and saved.read_text(encoding="utf-8-sig"))
    assert text == f"name,email,code\nSample 示例,s@example.edu,{browser.find('.code').text}\n"


def test_the_sample_class_works_on_a_phone_and_by_keyboard(tmp_path):
    """One test, since each worker of pytest-xdist would start its own server and browser."""
    with Browser(downloads=tmp_path) as browser, Server(tmp_path, None, "--demo") as server:
        banner = wait_until(lambda: "Ctrl+C" in server.banner() and server.banner())
        as_a_student(browser, server.url, re.search(r"login (\S+)", banner)[1])

        browser.get(re.search(r"\S+/sign-in/\S+", banner)[0])
        browser.press("Sign in")
        assert browser.execute_script("return document.referrer") == ""
        assert len(visit_each_kind_of_page(browser, server.url)) >= 15
        follow_a_stuck_student_by_keyboard(browser, server.url)
        import_a_roster_and_save_its_codes(browser, tmp_path)

        browser.get(f"{server.url}/teacher/submissions?only=ungradable")
        assert "No submissions here." in browser.text()
        assert "Sample class" in requests.get(f"{server.url}/nowhere", timeout=60).text


def test_the_sample_quests_are_sound(dojo, tmp_path):
    result = dojo("author", "check", *(quest.path for quest in demo.sample_quests(tmp_path)))

    assert result.returncode == 0, result.stdout


def test_the_samples_give_away_no_bundled_quest():
    bundled = {
        files[name]
        for folder in quest_folders().values()
        for files in load_quest(folder).answers("solutions").values()
        for name in files
    }
    assert bundled.isdisjoint(path.read_bytes() for path in demo.QUESTS.rglob("*.py"))
    with Grader(load_quest(QUEST_63)) as grader:
        assert grader.grade({"problem.py": demo.FIRST_DRAFT}, 1).score < 50
