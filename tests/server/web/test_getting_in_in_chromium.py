"""A phone joins by a link, signs in again and prints a certificate, clicking everything twice."""

import base64
import re
from contextlib import closing

from browser import Browser
from classes import Server, pass_track

from dojo.grader import track_quests
from dojo.server.people import accounts, joining, students


def test_from_a_link_to_a_certificate(tmp_path):
    with (
        Browser() as browser,
        Server(tmp_path, None, "--graders", 1) as server,
        closing(server.open()) as scope,
    ):

        def fits():
            return browser.execute_script("return document.documentElement.scrollWidth") <= 360

        browser.resize(360, 740)
        browser.get(server.url + joining.open_link(scope).path)
        browser.find("#name").send_keys("王小明")
        browser.find("#email").send_keys("ming@example.edu")
        browser.click_twice(browser.find("main button"))
        [student] = students.list_students(scope).items
        assert accounts.code_works(scope.db, browser.find(".own-code").text) and fits()

        browser.press("I have saved my code")
        assert "Agent Loop Builder" in browser.find(".next").text and fits()
        browser.press("Install dojo")
        browser.click_twice(browser.labelled("Get a new code"))
        code = browser.find(".own-code").text
        assert fits()

        browser.press("Sign out")
        server.stop()  # or it would grade the work that is made up here
        pass_track(scope, student, track_quests("first"))
        server.start()
        browser.get(f"{server.url}/c/main/certificates/first")
        browser.find("#code").send_keys(code)
        browser.click_twice(browser.find("main button"))
        assert browser.find(".holder").text == "王小明"
        browser.click_twice(browser.labelled("Make a link"))
        assert fits()

        printed = base64.b64decode(browser.print_page())
        assert len(re.findall(rb"/Type /Page\b", printed)) == 1
