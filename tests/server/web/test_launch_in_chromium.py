"""From the commands that set a site up to a grade in its gradebook, with a real server.

The site is at localhost and dojo at 127.0.0.1, which a browser takes for two sites.
"""

import json
import threading
from contextlib import closing

import pytest
from browser import Browser
from classes import RIGHT, SCALE, Server, wait_until
from course_sites import INSTRUCTOR, CourseSite, User, canvas_error
from selenium.webdriver.common.by import By
from sqlalchemy import update
from workbench import Bench

from dojo.server.courses.publishing import publish
from dojo.server.store.schema import lti_courses


def command(server, *arguments):
    done = server.teacher("lti", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def open_in_the_frame(browser, site, link, words):
    browser.get(site.page_with(link))
    browser.switch_to.frame(browser.find("iframe"))
    wait_until(lambda: words in browser.execute_script("return document.body?.innerText ?? ''"))


@pytest.fixture
def browser():
    with Browser(third_party_cookies=False) as browser:
        yield browser


def test_a_launch_in_a_frame_without_cookies_ends_in_a_grade(tmp_path, scale, browser):
    with (
        Server(tmp_path, None, "--graders", 1) as server,
        CourseSite("moodle", host="localhost") as site,
        closing(server.open()) as scope,
    ):
        publish(scope, scale)
        site.tool_url, student = server.url, User("สมชาย ใจดี")
        command(
            server,
            *("register", "other", site.url, "--private-network", "--issuer", site.issuer),
            *("--client-id", site.client_id, "--deployment-id", site.deployment_id),
            *("--login-url", f"{site.url}/auth", "--token-url", f"{site.url}/{site.token_path}"),
            *("--keys-url", f"{site.url}/keys"),
        )

        open_in_the_frame(browser, site, site.link(User("Ada", [INSTRUCTOR]), picks=True), "code")
        browser.find("#code").send_keys(command(server, "connect")["code"])
        browser.follow(browser.find("button").click)
        browser.find(f"[value={SCALE}]").click()
        browser.press("Continue")
        browser.press("Add to the course")
        assert [item["title"] for item in site.picked] == ["Scale"]

        in_thai = {
            "https://purl.imsglobal.org/spec/lti/claim/launch_presentation": {"locale": "th"}
        }
        open_in_the_frame(browser, site, site.link(student, SCALE, **in_thai), student.name)
        assert (
            browser.execute_script(
                "document.cookie = 'a=1; SameSite=None; Secure'; return document.cookie"
            )
            == ""
        )
        framing = browser.current_window_handle
        browser.labelled("เปิด dojo").click()
        wait_until(lambda: len(browser.window_handles) == 2)
        browser.switch_to.window(next(one for one in browser.window_handles if one != framing))
        lesson = f"{server.url}/c/main/quests/{SCALE}"
        wait_until(
            lambda: browser.current_url == f"{lesson}?lang=th" and "Multiply." in browser.text()
        )

        browser.get(site.page_with(f"{server.url}/sign-in"))
        browser.switch_to.frame(browser.find("iframe"))
        assert not browser.find_elements(By.CSS_SELECTOR, "#code")
        browser.get(site.link(student, SCALE))
        wait_until(lambda: browser.current_url == lesson)

        site.answers.append(("/scores", canvas_error(422, "unprocessable_entity", "Unpublished")))
        bench = Bench(browser, server.url)
        bench.open(SCALE)
        bench.paste(RIGHT.decode())
        bench.click("#submit")
        wait_until(lambda: not site.answers)
        [refused] = wait_until(
            lambda: [one for one in command(server, "status")["unsent"] if one["reason"]]
        )
        assert (refused["state"], refused["reason"]) == (
            "refused",
            "The site answered 422: Unpublished",
        )

        # The server dies while the site holds the request, which the site then fails.
        asked, killed = threading.Event(), threading.Event()
        site.answers.append(("/scores", lambda: (asked.set(), killed.wait(60), ("", 500))[-1]))
        assert command(server, "retry") == {"retried": 1}
        assert asked.wait(60)
        for process in server.family():
            process.kill()
        server.kill()
        killed.set()
        with scope.write() as connection:
            connection.execute(update(lti_courses).values(free_at=0))
        server.start()
        assert wait_until(lambda: site.taken) == [(SCALE, student.id, 100)]

        site.members = [student, User("Not here yet")]
        assert [one["name"] for one in command(server, "roster")["added"]] == ["Not here yet"]
        assert server.teacher("lti", "unregister", "1").returncode == 2
        command(server, "disconnect")
        assert command(server, "unregister", "1")["issuer"] == site.issuer
