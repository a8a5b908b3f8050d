"""The workbench, used in a real browser against a real server."""

import base64
import json
import random
from contextlib import closing
from pathlib import Path

import pytest
from browser import Browser
from classes import ADDS, RIGHT, SCALE, Server, enrol, hand_in, scale_quest, wait_until
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms
from selenium.webdriver import Keys
from selenium_axe_python import Axe
from support import QUEST_63
from workbench import IGNORES_FEEDBACK, Bench

from dojo.grader.quest.folder import load_quest
from dojo.server.courses import quests
from dojo.server.courses.publishing import publish
from dojo.server.grading import drafts, submissions
from dojo.server.people.students import get_student

STARTER = "def scale(number, factor):\n    pass\n"
# For each offset: the one that the text area has where the picture draws that letter.
OFFSETS_UNDER_THE_PICTURE = """
const [offsets, done] = arguments, find = (selector) => document.querySelector(selector);
import("/static/picture.js").then(({ Picture }) => done(offsets.map((offset) => {
  const place = new Picture(find("#picture")).placeOf(offset);
  return document.caretPositionFromPoint(place.left + 1, place.top + place.height / 2).offset;
})));
"""
# Random edits to a text: the picture has to hold it after each, and undo has to lead back.
EDIT_AT_RANDOM = """
const [edits, done] = arguments, modules = ["picture", "history", "indenting"];
Promise.all(modules.map((name) => import(`/static/${name}.js`))).then(([p, h, keys]) => {
  const blank = () => new p.Picture(document.createElement("div"), document.createElement("div"));
  const picture = blank(), history = new h.History(""), texts = [""], faults = [];
  for (const [key, typed, ...shares] of edits) {
    const old = texts.at(-1), [from, to] = shares.map((share) => Math.round(share * old.length));
    const edit = keys[key]?.(old, from, to) ?? { from, to, text: typed };
    const text = old.slice(0, edit.from) + edit.text + old.slice(edit.to), fresh = blank();
    const letters = (whole) => whole.replace(/[\\s#]/g, "");
    if (edit.selection && letters(text) !== letters(old)) faults.push([key, old]);
    for (const one of [picture, fresh]) one.draw(text, true);
    if (picture.text.textContent !== `${text}\\n`) faults.push(["text", text]);
    if (picture.text.innerHTML !== fresh.text.innerHTML) faults.push(["colours", text]);
    history.record(text);
    if (text !== old) texts.push(text);
  }
  for (const text of texts.toReversed()) {
    if (history.text !== text) faults.push(["undo", text]);
    history.undo();
  }
  done(faults);
});
"""
# The server gets the next request to this kind of address, and its answer is lost.
LOSE_AN_ANSWER = """
const real = fetch, ending = arguments[0];
window.fetch = async (address, options) => {
  const response = await real(address, options);
  if (!address.endsWith(ending) || options.method !== "POST") return response;
  window.fetch = real;
  throw new TypeError("lost");
};
"""


class Class:
    def __init__(self, server, scope, browser, folder):
        self.server, self.scope, self.browser, self.folder = server, scope, browser, folder
        self.bench = Bench(browser, server.url)

    def arrive(self, quest=SCALE):
        """A new student sits down at the same browser."""
        [self.invitation] = enrol(self.scope)
        self.student = get_student(self.scope, self.invitation.id)
        self.bench.sign_in(self.invitation.code)
        self.bench.open(quest)
        return self.bench

    def stored(self):
        """The student's problem.py on the server, then its other versions."""
        found = drafts.load(self.scope, self.student, quests.get_quest(self.scope, SCALE))
        return [one.files["problem.py"].decode() for one in (found, *found.others)]

    def submitted(self):
        return submissions.list_submissions(self.scope, student_id=self.student.id).items

    def upload(self, name, content):
        (self.folder / name).write_bytes(content)
        self.browser.find("#picker").send_keys(str(self.folder / name))


def serious_findings(browser):
    axe = Axe(browser)
    axe.inject()
    found = axe.run(options={"resultTypes": ["violations"]})["violations"]
    return [
        (one["id"], [node["target"] for node in one["nodes"]])
        for one in found
        if one["impact"] in ("serious", "critical")
    ]


def focused(browser):
    return browser.switch_to.active_element.get_attribute("id")


def from_a_failure_to_the_solution(room):
    quests.update_quest(room.scope, QUEST_63.name, show_solution=True, max_tries=2)
    bench = room.arrive(QUEST_63.name)
    assert "README.md" in bench.code and "README.md, it means the lesson" in bench.find(".how").text
    bench.paste("print('สวัสดี' * 2)")
    bench.click("#run")
    bench.says(".report-output pre", "สวัสดีสวัสดี")
    bench.paste(IGNORES_FEEDBACK.replace("reviewer(draft)\n", "reviewer(drat)\n"))
    bench.type(Keys.ENTER, holding=Keys.CONTROL)
    bench.says("#told", "problem.py, line 6: Your code raised NameError")
    bench.click(".go-to")
    assert bench.code[bench.find("#code").get_property("selectionStart") :].startswith("review =")

    bench.paste(IGNORES_FEEDBACK)
    bench.click("#run")
    bench.says(".report-wrong mark", '"initial"')
    assert "Feedback is not passed on" in bench.find(".report-hint").text
    assert serious_findings(room.browser) == []
    bench.click("#example")
    bench.says(".example .report-trace", 'generator("initial")')
    bench.click("#hints-tab")
    assert "range(" not in bench.find(".hints").text
    bench.click("#next-hint")
    bench.click("#next-hint")
    assert bench.find(".hints code").text == "for number in range(1, max_iterations + 1):"
    bench.click("#quiz-tab")
    for number in (1, 2, 3):
        bench.click(f".question:nth-of-type({number}) input")
        bench.click(f".question:nth-of-type({number}) button")
    bench.says("#quiz-score", "1 of 3")
    assert "Approval is a model's decision" in bench.find(".explanation").text
    assert room.submitted() == []
    bench.open(QUEST_63.name)
    bench.click("#hints-tab")
    assert "range(" in bench.find(".hints").text
    bench.paste("x = (")
    bench.click("#run")
    bench.says("#told", "SyntaxError")
    assert bench.find("#told").text.count("line 1") == 1

    cells = [
        {"cell_type": "markdown", "source": "x" * 17_000_000},
        {"cell_type": "code", "source": ["!pip install openai\n", "import google.colab"]},
        {"cell_type": "code", "source": IGNORES_FEEDBACK.replace("(draft)\n", "(drat)\n")},
    ]
    room.upload("งาน (1).ipynb", json.dumps({"cells": cells}).encode())
    bench.says("#told", "Uploaded problem.py")
    bench.click("#run")
    bench.says(".report-frame", "งาน (1).ipynb, cell 3, line 6")
    bench.says(".report-left-out", "cell 2, line 2")

    room.upload("large.py", b"#" * 1_000_001)
    bench.says("#told", "large.py is larger than 1 MB")
    room.upload("answer (1).py.txt", (QUEST_63 / "solutions/reference.py").read_bytes())
    bench.says("dialog[open]", "Put it in problem.py")
    bench.click("#upload-over")
    bench.says("#told", "Uploaded problem.py")
    room.browser.execute_script(LOSE_AN_ANSWER, "/submit")
    for place, words in [("#told", "No receipt came back"), ("#result", "with full marks")]:
        bench.click("#submit")
        bench.says("dialog[open]", "2 graded tries left")
        bench.click("dialog[open] .primary")
        bench.says(place, words)
    [work] = room.submitted()
    assert work.receipt in bench.find(".receipt").text
    assert "1 of 2 graded tries left" in bench.find("#standing").text
    room.browser.press("See the reference solution")
    assert "def agent_loop" in room.browser.text()


def type_by_keyboard_alone(room):
    bench, passed = room.arrive(), []
    while "run" not in passed:
        bench.type(Keys.TAB)
        passed.append(focused(room.browser))
        assert len(passed) < 40
    assert passed[-2:] == ["code", "run"]
    assert bench.code == STARTER

    bench.type(Keys.TAB, holding=Keys.SHIFT)
    bench.type("a", holding=Keys.CONTROL)
    bench.type("def f(x):\nif x:  # why:\nreturn 1\ny = 2\n", Keys.BACKSPACE, "z", Keys.TAB, "#")
    typed = "def f(x):\n    if x:  # why:\n        return 1\n    y = 2\nz   #"
    assert bench.code == typed
    assert bench.find("#numbers").text.split() == ["1", "2", "3", "4", "5"]
    assert bench.find(".python-keyword").text == "def"
    bench.type("a", holding=Keys.CONTROL)
    bench.type(Keys.TAB)
    assert bench.code == "    " + typed.replace("\n", "\n    ")
    bench.type("z", holding=Keys.CONTROL)
    assert bench.code == typed
    bench.type("z" * 40, holding=Keys.CONTROL)
    assert bench.code == STARTER
    bench.type(Keys.ESCAPE, Keys.TAB)
    assert focused(room.browser) == "run"


def see_letters_in_their_places(room):
    parts = ["น้ำ", "ที่", " = ", '"', "你好", "，", "「", '界」"\t']
    parts += ["+ ", "len", "(ผู้)", "#", "ญี่", "x"]
    text = "# กิ๊\n" * 3 + "".join(parts)
    offsets = [len(text) - len("".join(parts[at:])) for at in range(len(parts))]
    room.bench.paste(text)

    assert room.browser.execute_async_script(OFFSETS_UNDER_THE_PICTURE, offsets) == offsets


def compose_on_a_dark_phone(room):
    browser, cdp = room.browser, room.browser.execute_cdp_cmd
    browser.resize(360, 700)
    dark = [{"name": "prefers-color-scheme", "value": "dark"}]
    cdp("Emulation.setEmulatedMedia", {"features": dark})
    bench = room.arrive(QUEST_63.name)
    tops = [bench.find(part).rect["y"] for part in ("#standing", ".lesson", "#editor")]
    assert tops == sorted(tops)
    bench.click(".jumps [href='#work']")
    bench.paste("# ")
    for steps, chosen in [(["n", "ni", "ni hao"], "你好"), (["น", "น้", "น้ำ"], "น้ำ")]:
        for text in steps:
            place = {"selectionStart": len(text), "selectionEnd": len(text)}
            cdp("Input.imeSetComposition", {"text": text, **place})
        cdp("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "z", "modifiers": 2})
        cdp("Input.insertText", {"text": chosen})
    assert bench.code == bench.find("#picture").text == "# 你好น้ำ"
    bench.click("[data-command=undo]")
    assert (bench.code, focused(browser)) == ("# 你好", "code")

    bench.paste(IGNORES_FEEDBACK)
    bench.click("#run")
    bench.says(".report-wrong", "expected")
    for name in ("first_helper", "second_helper"):
        browser.execute_script("document.querySelector('#new').click()")
        bench.type(f"{name}\n")
        bench.says("#files", name)
    row, shown = (bench.find(part).rect for part in ("#files", "#files [aria-pressed=true]"))
    assert row["x"] <= shown["x"] < row["x"] + row["width"] - shown["width"] + 1
    assert browser.execute_script("return document.documentElement.scrollWidth") == 360
    assert serious_findings(browser) == []
    browser.resize(1280, 900)


def upload_a_damaged_notebook(room):
    bench = room.arrive()
    room.upload("lab.ipynb", b'{"cells": [')
    bench.says("#told", "lab.ipynb is damaged")
    assert bench.code == STARTER


def use_several_files(room):
    bench = room.arrive()
    bench.paste("import tools\n\ndef scale(a, b):\n    return tools.times(a, b)\n")
    bench.menu("#new")
    for name in ("CON", "lib/conftest.py", "x²"):
        bench.type(name)
        assert "cannot be named" in bench.find("#file-name").get_property("validationMessage")
        bench.type(Keys.BACKSPACE * len(name))
    bench.type("tools\n")
    bench.says("#files", "tools.py")
    bench.paste("def times(a, b):\n    return a * b / <b>\n")
    bench.click("#files [value='problem.py']")
    bench.click("#run")
    bench.says("#told", "tools.py, line 2")
    assert "times" in bench.code.splitlines()[0]

    room.upload("tools.py", "# ไทย".encode("tis-620"))
    bench.says("#told", "not UTF-8")
    room.upload("tools.py", "\ufeffdef times(a, b):\r\n    return a * b  # ไทย\r\n".encode())
    bench.says("#told", "Uploaded tools.py")
    assert bench.code == "def times(a, b):\n    return a * b  # ไทย\n"
    bench.menu("#download")
    # Under a name of Chromium's, until the user confirms that they want a Python file.
    wait_until(lambda: bench.code.encode() in map(Path.read_bytes, room.folder.glob("saved/[!.]*")))

    bench.menu("#start-again")
    assert (bench.code, bench.find("#files").text.split()) == (STARTER, ["problem.py", "notes.txt"])
    bench.saved()
    bench.open(SCALE)
    bench.menu("#versions")
    bench.says("dialog[open]", "# ไทย")
    bench.click("dialog[open] .primary")
    bench.says("#files", "tools.py")
    bench.click("#submit")
    bench.says("#result", "with full marks")
    bench.click("#files .given")
    assert (bench.code, bench.find("#code").get_property("readOnly")) == ("Given.\n", True)


def replace_work_that_is_too_large(room):
    bench = room.arrive()
    bench.paste("# mine")
    bench.saved()
    too_large = "# mine\n" + ("#" + "น" * 999 + "\n") * 340
    bench.paste(too_large)
    bench.says("#unsaved", "too large")
    bench.menu("#start-again")
    bench.click("dialog[open] [value='']")
    assert bench.code == too_large
    bench.menu("#start-again")
    bench.click("dialog[open] [value=replace]")
    bench.saved()
    assert room.stored() == [STARTER, "# mine"]


def meet_another_tab(room):
    bench, browser = room.arrive(), room.browser
    first = browser.current_window_handle
    browser.switch_to.new_window("tab")
    bench.open(SCALE)
    browser.execute_script(LOSE_AN_ANSWER, "/draft")
    bench.paste("second")
    bench.says("#unsaved", "cannot be reached")
    bench.type(" tab")
    bench.type("s", holding=Keys.CONTROL)
    bench.saved()
    browser.close()
    browser.switch_to.window(first)

    bench.paste("first tab")
    bench.says("#conflict", "changed in another tab")
    assert room.stored() == ["second tab"]
    bench.open(SCALE)
    bench.says("#conflict", "changed in another tab")
    bench.click("#keep-mine")
    bench.saved()
    assert room.stored() == ["first tab", "second tab"]

    quest = quests.get_quest(room.scope, SCALE)
    revision = drafts.load(room.scope, room.student, quest).revision
    drafts.save(room.scope, room.student, quest, {"problem.py": RIGHT}, revision)
    bench.paste("again")
    bench.says("#conflict", "changed in another tab")
    bench.click("#take-other")
    bench.saved()
    assert room.stored() == [bench.code, "again", "second tab"] and bench.code == RIGHT.decode()

    hand_in(room.scope, room.student, ADDS)
    bench.open(SCALE)
    bench.click("#see-later")
    bench.says("dialog[open]", "Submitted")


def outlast_the_server_and_the_sign_in(room):
    bench, browser = room.arrive(), room.browser
    owner, student = room.invitation, room.student
    browser.execute_script("localStorage.clear()")
    room.server.stop()
    bench.paste("# ความลับ private")
    bench.says("#unsaved", "kept in this browser")
    [copy] = browser.execute_script("return Object.values(localStorage)")
    assert "private" not in copy and b"private" not in base64.b64decode(copy.partition(".")[2])
    browser.get("about:blank")
    room.server.start()

    assert room.arrive().code == STARTER
    bench.sign_in(owner.code)
    bench.open(SCALE)
    bench.saved()
    room.student = student
    assert room.stored() == [bench.code] == ["# ความลับ private"]
    assert browser.execute_script("return localStorage.length") == 0

    # With storage blocked, as in a frame, and someone else signed in from another tab.
    browser.execute_script("Object.defineProperty(window, 'localStorage', {get() { throw 1 }})")
    first, long = browser.current_window_handle, "# more than a form may hold\n" * 400
    browser.switch_to.new_window("tab")
    second = browser.current_window_handle
    room.arrive()
    browser.switch_to.window(first)
    bench.paste(long)
    bench.says("#unsaved", "Keep this page open")
    assert bench.find("#sign-in-again").is_displayed() and room.stored() == [STARTER]
    browser.switch_to.window(second)
    bench.sign_in(owner.code)
    browser.close()
    browser.switch_to.window(first)
    bench.saved()
    room.student = student
    assert room.stored() == [long]


def try_the_modules_on_random_input(room):
    rng = random.Random(63)
    bits = [*"\"'\\#\n\n\t :(f1", '"""', "'''", "def ", "น้ำ", "😀", "\u2028", "<b>", "    "]
    keys = ["", "", "", "", "newLine", "tab", "backspace", "indent", "outdent", "comment"]
    edits = [
        [rng.choice(keys), "".join(rng.choices(bits, k=6)), at, min(1, at + rng.choice([0, 0.1]))]
        for at in (rng.random() for _ in range(200))
    ]
    assert room.browser.execute_async_script(EDIT_AT_RANDOM, edits) == []

    key, nonce, plain = (rng.randbytes(size) for size in (32, 12, 200))
    sealed = room.browser.execute_async_script(
        """const [key, nonce, plain, done] = arguments;
        import("/static/cipher.js").then(({ chacha20 }) => done([...chacha20(key, nonce, plain)]));
        """,
        *map(list, (key, nonce, plain)),
    )
    reference = Cipher(algorithms.ChaCha20(key, bytes(4) + nonce), None).encryptor()
    assert bytes(sealed) == reference.update(plain)


@pytest.fixture
def room(tmp_path):
    given = {"quest.toml": 'format = 1\ntitle = "Scale"\ndata = ["notes.txt"]\n'}
    quest = load_quest(scale_quest(tmp_path, given | {"data/notes.txt": "Given.\n"}))
    with (
        Browser(downloads=tmp_path / "saved") as browser,
        Server(tmp_path) as server,
        closing(server.open()) as scope,
    ):
        publish(scope, quest)
        browser.resize(1366, 700)
        yield Class(server, scope, browser, tmp_path)


def test_a_student_learns_at_the_workbench_and_loses_nothing(room):
    """One test, since each worker of pytest-xdist would start its own server and browser."""
    from_a_failure_to_the_solution(room)
    type_by_keyboard_alone(room)
    see_letters_in_their_places(room)
    try_the_modules_on_random_input(room)
    compose_on_a_dark_phone(room)
    use_several_files(room)
    meet_another_tab(room)
    assert room.browser.get_log("browser") == []
    upload_a_damaged_notebook(room)
    replace_work_that_is_too_large(room)
    outlast_the_server_and_the_sign_in(room)
