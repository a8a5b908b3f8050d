"""Every form that staff have is clicked twice, reloaded, and sent from an older tab.

The server is behind HTTPS, on PostgreSQL.
"""

import time
from contextlib import closing
from urllib.parse import urlsplit

from browser import Browser
from classes import RIGHT, SCALE, Server, certificate_options, hand_in, students_in, wait_until
from course_sites import CourseSite, User
from selenium.common import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from sqlalchemy import select, update

from dojo.server.app import create_app
from dojo.server.courses import quests
from dojo.server.courses.publishing import publish
from dojo.server.grading import regrades
from dojo.server.people import accounts, joining, staff, students
from dojo.server.people.rates import EachMinute
from dojo.server.site import Site
from dojo.server.store.schema import changes, metadata, submissions

FILL = """
const [form, typed] = arguments;
form.closest("details")?.setAttribute("open", "");
for (const [name, value] of Object.entries(typed)) {
  const fields = [...form.elements].filter(field => field.name == name);
  if (["radio", "checkbox"].includes(fields[0].type))
    fields.find(field => field.value == value).checked = true;
  else fields[0].value = value;
}
"""
# Sent from another tab, these are meant to act again.
AGAIN = {"add_comment", "reissue", "replace_unused_codes", "start_regrade"}
# They change nothing, or end the sign-in that a second click would need.
APART = {"download_codes", "export_student", "import_roster", "translate_slips", "erase_course"}


class Clicker:
    def __init__(self, browser, server, scope):
        self.browser, self.url, self.scope = browser, f"{server.url}/c/main/teacher", scope
        self.routes = create_app(Site(scope.db, server.folder / "cache")).url_map
        self.older = browser.current_window_handle
        browser.switch_to.new_window("tab")
        self.newer = browser.current_window_handle
        self.done = set()

    def stored(self):
        """Once all grading is done."""
        wait_until(lambda: not self.scope.rows(select(metadata.tables["jobs"])))
        logs = ("changes", "sent_forms", "tokens", "lti_courses", "lti_notices")
        tables = [table for table in metadata.sorted_tables if table.name not in logs]
        slim = [
            select(*(c for c in table.c if c.name not in ("archive", "bundle"))) for table in tables
        ]
        return [sorted(map(repr, self.scope.rows(query))) for query in slim]

    def log_since(self, moment):
        query = select(changes.c.text, changes.c.student_id, changes.c.course_id)
        return self.scope.rows(query.where(changes.c.made_at >= moment).order_by(changes.c.id))

    def button(self, endpoint, typed):
        for form in self.browser.find_elements(By.CSS_SELECTOR, "main form[method=post]"):
            path = urlsplit(form.get_dom_attribute("action")).path.removeprefix("/c/main")
            if self.routes.bind("").match(path, "POST")[0].endswith(f".{endpoint}"):
                self.browser.execute_script(FILL, form, typed)
                return form.find_element(By.CSS_SELECTOR, "button")
        raise AssertionError(f"No form leads to {endpoint} in: {self.browser.text()}")

    def status(self):
        """A page that waits for grading may be reloading itself."""
        loaded = "return performance.getEntriesByType('navigation')[0]?.responseStatus"
        patience = WebDriverWait(self.browser, 60, 0.02, [WebDriverException])
        return patience.until(lambda browser: browser.execute_script(loaded))

    def secrets(self):
        return [one.text for one in self.browser.find_elements(By.CSS_SELECTOR, ".command")]

    def use(self, page, endpoint, typed=None, older=None):
        """`older` is what the older tab types, if not the same. Returns the codes or links."""
        browser, typed = self.browser, typed or {}
        for tab in (self.older, self.newer):
            browser.switch_to.window(tab)
            page() if callable(page) else browser.get(self.url + page)
        began = time.time()

        browser.click_twice(self.button(endpoint, typed))
        new, shown, stored = self.log_since(began), self.secrets(), self.stored()
        assert self.status() == 200, (endpoint, browser.text())
        assert new and len(set(new)) == len(new), endpoint

        browser.refresh()
        assert (self.status(), self.secrets()) == (200, shown), endpoint
        assert (self.log_since(began), self.stored()) == (new, stored), endpoint

        browser.switch_to.window(self.older)
        browser.follow(self.button(endpoint, typed if older is None else older).click)
        assert self.status() < 500, endpoint
        assert self.stored() == stored or endpoint in AGAIN, endpoint
        self.done.add(endpoint)
        return shown


def change_the_course(use, scope):
    use("/settings", "change_settings", {"late_penalty": "15", "late_days": "2"}, older={})
    use(f"/quests/{SCALE}/settings", "change_quest", {"state": "hidden", "points": "7"}, older={})
    quests.update_quest(scope, SCALE, state="open", max_tries=9)
    assert use("/settings", "make_link")
    assert use("/students/joining", "open_joining", {"places": "30"}, older={})
    use("/students/joining", "change_places", {"places": "40"}, older={})
    joining.join(scope.db, joining.link_of(scope).key, "Jo", "jo@example.edu", "", EachMinute())
    use(f"/students/{students.find_student(scope, 'jo@example.edu').id}", "confirm_student")
    use("/students/joining", "close_joining")
    assert use("/staff", "invite", {"name": "Kim", "role": "teacher"})
    kim = f"/staff/{staff.find_staff(scope, 'Kim').id}"
    use(kim, "change_staff", {"name": "Kim Lee"}, older={})
    for endpoint in ("staff_link", "sign_out_staff", "remove_staff"):
        use(kim, endpoint)


def grade_work(use, scope, student):
    work, lost = hand_in(scope, student), hand_in(scope, student, RIGHT + b"#")
    wait_until(lambda: not scope.rows(select(metadata.tables["jobs"])))
    with scope.write() as connection:
        given_up = update(submissions).values(state="set_aside", result_id=None, score=None)
        connection.execute(given_up.where(submissions.c.id == lost.id).values(fault="A sample."))
    use(f"/submissions/{lost.id}", "retry")
    page = f"/students/{student.id}/quests/{SCALE}"
    use(page, "extend", {"until": "2099-01-02T10:00"}, older={"until": "2099-01-01T10:00"})
    use(page, "override", {"score": "80", "reason": "a"}, older={"score": "70", "reason": "b"})
    use(page, "give_tries", {"extra_tries": "2"}, older={})
    use(f"/quests/{SCALE}/rubric", "change_rubric", {"name-new0": "Style", "points-new0": "5"})
    page = f"/submissions/{work.id}"
    use(page, "give_marks", {"note": "ดีมาก"}, older={"note": "Other"})
    use(page, "add_comment", {"line": "1", "comment": "好"})
    use(page, "remove_comment")
    use(f"/quests/{SCALE}/marks", "release_feedback")
    for ending in ("discard_regrade", "apply_regrade"):
        use(f"/quests/{SCALE}/regrades", "start_regrade")
        use(f"/regrades/{regrades.list_regrades(scope, SCALE)[0].id}", ending)


def use_a_course_site(use, scope):
    ids = {"client_id": "sample", "deployment_id": "1"}
    use("/course-site", "register_site", {"kind": "moodle", "address": "moodle.invalid", **ids})
    assert use("/course-site", "make_connection_code")
    with CourseSite() as site:
        site.connect_to(scope).members = [User("From the site")]
        for endpoint in ("fetch_site_roster", "retry_grades", "disconnect_site"):
            use("/course-site", endpoint)


def change_the_roster(clicker, folder, student, twin):
    use, browser, page = clicker.use, clicker.browser, f"/students/{student.id}"
    (folder / "roster.csv").write_text("name,email\nNew 示例,new@example.edu\n", encoding="utf-8")

    def preview():
        browser.get(f"{clicker.url}/students")
        browser.find("#roster").send_keys(str(folder / "roster.csv"))
        browser.follow(clicker.button("import_roster", {}).click)

    added = {"name": "Other", "email": "other@example.edu"}
    for command in (*use(preview, "confirm_import"), *use("/students", "add_student", added)):
        assert accounts.code_works(clicker.scope.db, command.split()[2])
    assert use("/students", "replace_unused_codes") and use(page, "reissue")
    use(f"{page}/details", "edit_student", {"section": "Lab A"}, older={})
    for endpoint in ("revoke", "drop_student", "bring_student_back"):
        use(page, endpoint)
    use(f"{page}/merge?q=Sample", "merge_students", {"twin": str(twin.id)})
    use(f"{page}/details", "erase_student", {"sure": "on"})


def test_each_form_acts_once_and_undoes_no_newer_change(tmp_path, postgresql, scale):
    env = {"DOJO_DATABASE_URL": postgresql.new_database()}
    options = ("--graders", 1, *certificate_options(tmp_path))
    with (
        Browser(any_certificate=True) as browser,
        Server(tmp_path, env, *options, ca=tmp_path / "ca.pem") as server,
        closing(server.open()) as scope,
    ):
        publish(scope, scale)
        student, twin = students_in(scope, 2)
        clicker = Clicker(browser, server, scope)
        browser.get(server.url + accounts.new_teacher_link(scope))
        browser.click_twice(browser.labelled("Sign in"))
        assert "Who is stuck" in browser.text()

        change_the_course(clicker.use, scope)
        grade_work(clicker.use, scope, student)
        use_a_course_site(clicker.use, scope)
        change_the_roster(clicker, tmp_path, student, twin)
        clicker.use("/courses/new", "make_course", {"name": "Next", "slug": "next"})

        browser.get(f"{clicker.url}/erase")
        browser.click_twice(clicker.button("erase_course", {"slug": "main"}))
        assert clicker.status() < 500
        wait_until(lambda: not clicker.scope.rows(select(changes).where(scope.covers(changes))))

    posts = {rule.endpoint for rule in clicker.routes.iter_rules() if "POST" in rule.methods}
    forms = {name.removeprefix("web.teacher.") for name in posts if ".teacher." in name}
    assert clicker.done == forms - APART
