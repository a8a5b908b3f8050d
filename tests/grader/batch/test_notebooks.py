import ast
import io
import json
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import make_quest, write_files

from dojo.grader import (
    BUNDLED,
    DojoError,
    Grader,
    Translator,
    load_quest,
    read_notebook,
    report_page,
    translate_report,
)
from dojo.grader.batch import open_submissions
from dojo.grader.quest.notebook.exports import read_export
from dojo.grader.quest.notebook.marks import cells_in

QUEST = load_quest(BUNDLED / "quest-63-agent-loop")
RIGHT = QUEST.read("solutions/reference.py").decode()
STARTER = QUEST.starter()["problem.py"].decode()
CRASHES = "def agent_loop(generator, reviewer, max_iterations=5):\n    return drat"


def notebook(*sources):
    """Its first cell is text, so the first source is cell 2."""
    cells = [{"cell_type": "markdown", "source": "# แบบฝึกหัด"}]
    cells += [{"cell_type": "code", "source": each.splitlines(True)} for each in sources]
    return json.dumps({"cells": cells, "nbformat": 4}, ensure_ascii=False).encode()


def code(*sources):
    return read_notebook("lab.ipynb", notebook(*sources)).code


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def handed_in(folder, files):
    with open_submissions(write_files(folder, files), QUEST) as submissions:
        return {each.student: each for each in submissions}


@pytest.fixture(scope="module")
def grader():
    with Grader(QUEST) as grader:
        yield grader


@pytest.fixture
def grade(grader):
    return lambda *sources: grader.grade({"problem.py": code(*sources)}, 1)


@pytest.mark.parametrize(
    ("cell", "python"),
    [
        ("%pip install x\n!echo it's (\na = 1", "a = 1"),
        ("!pip install a \\\n  b \\\n  c\r\na = 1", "a = 1"),
        ("pip install openai", ""),
        ("if a:\n    !ls\nelse:\n\t%cd ..", "if a: pass\nelse: pass"),
        ("x = !ls\na, b = %env A", "x = []\na, b = []"),
        ("%time f()\ny = %time g(1,\n 2)", "f()\ny = g(1, 2)"),
        ("\n%%time\na = 1", "a = 1"),
        ("#@title ชื่อ\n%%capture out\n!ls\na = 1", "a = 1"),
        ("%%bash\nrm x", ""),
        ("len?\n??os.path\nos.*dir*?", ""),
        ("  a = 1\n  b = 2", "a = 1\nb = 2"),
        ("a = (7\n% 2\n!= 0)", "a = 7 % 2 != 0"),
        ("a = 7 \\\n  %b", "a = 7 % b"),
        ("a = '''\n!ls\n%d 好吗?\nwhy?\n'''\n!ls", "a = '\\n!ls\\n%d 好吗?\\nwhy?\\n'"),
        ("print('a=%d' % a)\nf(a=b)%c # ok?\na %= b", "print('a=%d' % a)\nf(a=b)%c\na %= b"),
        ("a = 'x\u2028!y\x0c%z'", "a = 'x\\u2028!y\\x0c%z'"),
        ("from __future__ import annotations", "from __future__ import annotations"),
        ("%run helpers.py", "from helpers import *"),
    ],
)
def test_only_what_is_not_python_is_taken_out(cell, python):
    converted = code("# first", cell)

    assert ast.dump(ast.parse(converted)) == ast.dump(ast.parse(python))


def test_python_stays_as_it_is():
    for path in BUNDLED.glob("*/solutions/*.py"):
        source = path.read_text(encoding="utf-8")
        assert source in code(source).decode() or "__future__" in source, path


def test_an_old_notebook_with_odd_outputs_is_read():
    cell = {"cell_type": "code", "input": "a = 1\r\n", "outputs": [float("nan"), "\ud83d"]}
    content = b"\xef\xbb\xbf" + json.dumps({"worksheets": [{"cells": [cell]}]}).encode()

    assert b"old.ipynb, cell 1\na = 1\n" in read_notebook("old.ipynb", content).code


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"%!?\\'\"()#= \n\r\0a好", '"""', "%%time", "%time ", "x = "])),
    st.integers(0, 300),
)
def test_any_cell_keeps_its_lines_and_any_damage_is_named(pieces, cut):
    source = "a\n" + "".join(pieces)
    first, second = cells_in(code(source, "b"))

    assert (first.number, second.number) == (2, 3)
    assert first.end - first.start == len(source.encode().splitlines()) + 1
    content = notebook(source)
    with suppress(DojoError):
        read_notebook("lab.ipynb", content[:cut] + content[cut + 3 :])


EXPORT_PIECES = [
    *(b"\n", b"\r", b"\0", b"\xff", b"\\", b"  ", b"'''", b"x = ", b"!ls", b"await f()", b"break"),
    *(b"# In[1]:", b"#!python", b"from __future__ import annotations", b"get_ipython().system('"),
    *(b"get_ipython().run_%s_magic('time', '" % kind for kind in (b"line", b"cell")),
    *(b"a\\rb')\n", b"\\ud800')\n", b"', 1)\n"),
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(EXPORT_PIECES)))
def test_any_export_keeps_its_lines(pieces):
    content = b"".join(pieces) + b"\n# In[2]:\n"

    assert len(read_export("lab.py", content)[0].splitlines()) == len(content.splitlines())


def test_trial_cells_cost_no_points_and_are_listed(grade):
    colab = "from google.colab import userdata\nkey = userdata.get('KEY')\ndisplay(1)\n"
    trials = ["print(key)"] * 30 + ["print('a'", "\nawait f()", "input()"]
    report = grade(STARTER, colab + RIGHT, *trials)

    assert report.score == 100
    places = [(part.frame.cell, part.frame.cell_line) for part in report.left_out]
    assert places == [(3, 1), (34, 1), (35, 2), (36, 1)]
    assert "lab.ipynb, cell 3, line 1: there is no module named" in report_page(report)


@pytest.mark.slow
@pytest.mark.parametrize("isolation", ["separate", "shared"])
def test_a_trial_that_crashes_deep_down_or_never_ends_is_left_out(tmp_path, isolation):
    checks = "from problem import double\ndef test_it():\n    assert double(2) == 4"
    quest = make_quest(tmp_path, checks, f'isolation = "{isolation}"\n[limits]\ncpu_seconds = 0.2')
    deep = "def a(n):\n    return b(n - 1)\ndef b(n):\n    return 1 / n + a(n)\na(9)"
    work = "def two():\n    return 2\nTWO = two()\ndef double(x):\n    return TWO * x"
    chat = "try:\n    while True: print('You:')\nexcept KeyboardInterrupt:\n    pass"
    files = {"problem.py": code(work, deep, chat)}
    with Grader(quest) as grader:
        report = grader.grade(files, 1)

    assert report.score == 100
    assert [(part.frame.cell, part.frame.cell_line) for part in report.left_out] == [(3, 5), (4, 1)]


USES_FIRST = RIGHT.replace('"initial"', "FIRST")
FETCHES = """\
import asyncio
async def fetch(text):
    await asyncio.sleep(0.01)
    return text
"""
DECODES = RIGHT.replace('"initial"', """json.loads('"initial"')""")


@pytest.mark.parametrize(
    "cells",
    [
        ["FIRST = START.lower()", "START = 'INITIAL'", USES_FIRST],
        [
            "@dataclass\nclass A:\n    a: str = 'initial'\nFIRST = A().a",
            USES_FIRST,
            "from dataclasses import dataclass",
        ],
        [STARTER, RIGHT.replace("generator,", "generator: Any,", 1), "from typing import Any"],
        ["FIRST = old", "FIRST = new", "new = 'initial'", "old = 'wrong'", USES_FIRST],
        ["FIRST = old", "FIRST = 'initial'", "old = 'wrong'", USES_FIRST],
        [FETCHES, "eval = 1\nFIRST: str = await fetch(\n    'initial'\n)", USES_FIRST],
        ["[FIRST] = [await fetch(x) for x in ['initial']]", FETCHES, USES_FIRST],
        [
            FETCHES,
            "async with asyncio.timeout(9):\n    task = asyncio.create_task(fetch('initial'))",
            "asyncio.run(fetch(1))\nawait missing()\nFIRST = await task",
            USES_FIRST,
        ],
        [
            FETCHES,
            "ts = [asyncio.create_task(fetch('initial'))]",
            "FIRST = await ts[0]",
            USES_FIRST,
        ],
        [FETCHES, "both = asyncio.gather(fetch('initial'))\n[FIRST] = await both", USES_FIRST],
        [
            FETCHES,
            "await fetch(1)\nstart = asyncio.run(fetch('initial'))",
            "FIRST = asyncio.get_event_loop().run_until_complete(fetch(start))",
            USES_FIRST,
        ],
        ["import os, not_installed, json", DECODES],
        ["import not_installed; import json", DECODES],
        ["import os\nos._exit(0)  # restarts Colab", RIGHT],
        [USES_FIRST, *(f"assert agent_loop(str, llm{n})" for n in range(35)), "FIRST = 'initial'"],
    ],
)
def test_work_that_ran_in_the_notebook_earns_its_points(grade, cells):
    assert grade(*cells).score == 100


def test_a_crash_in_a_statement_that_awaits_shows_the_students_line(grade):
    report = grade(FETCHES, "a = 1\nfor n in [1]:\n    await fetch(n) / 0", RIGHT)

    [(frame, message)] = [(part.frame, part.message) for part in report.left_out]
    assert (report.score, frame.cell, frame.cell_line) == (100, 3, 3)
    assert frame.source == "await fetch(n) / 0" and "ZeroDivisionError" in message


COLAB = '''\
# -*- coding: utf-8 -*-
"""แบบฝึกหัด.ipynb

Automatically generated by Colab.
"""

!pip install openai
from google.colab import userdata
'''
JUPYTER = "#!/usr/bin/env python\n# coding: utf-8\n\n# In[1]:\n\n\n\nimport not_installed\n"


@pytest.mark.parametrize("top", [COLAB, JUPYTER])
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\r"), ("utf-8-sig", "\r\n")])
def test_a_notebook_that_was_downloaded_as_py(grader, top, encoding, newline):
    def grade(rest):
        return grader.grade({"problem.py": (top + rest).replace("\n", newline).encode(encoding)}, 1)

    right = grade(f"{FETCHES}FIRST = await fetch('initial')\n{USES_FIRST}")
    assert (right.score, [part.frame.line for part in right.left_out]) == (100, [8])
    frame = grade(CRASHES).failures[0].frames[-1]
    assert (frame.line, frame.cell, frame.source) == (10, 0, "return drat")
    assert grade(CRASHES.replace("):", ")")).error.startswith("problem.py, line 9: a colon")
    assert grade(f"await f()\n{RIGHT}\nbreak").error_frames[-1].source == "break"


def test_a_syntax_error_in_jupyters_export_costs_only_its_cell(grader):
    right, wrong = (
        grader.grade({"problem.py": f"# In[1]:\ncd ..\n# In[ ]:\n{answer}".encode()}, 1)
        for answer in (RIGHT, CRASHES.replace("):", ")"))
    )

    assert (right.score, [part.frame.source for part in right.left_out]) == (100, ["cd .."])
    assert wrong.error.startswith("problem.py, line 4: a colon")


def test_the_magics_that_jupyter_wrote_out_work_as_in_the_notebook(grader):
    exported = f"""{JUPYTER.replace("not_installed", "json")}
files = get_ipython().getoutput('ls')
get_ipython().run_line_magic('matplotlib', 'inline')
get_ipython().run_line_magic('time', 'start: Later = "initial"')
from __future__ import annotations
get_ipython().run_cell_magic('time', '', '!ls\\nFIRST = start\\n')
display(files)
{USES_FIRST}"""

    report = grader.grade({"problem.py": exported.encode()}, 1)

    assert (report.score, report.left_out) == (100, [])


@pytest.mark.parametrize("isolation", ["separate", "shared"])
def test_a_program_is_graded_without_an_import_that_fails(tmp_path, isolation):
    checks = """
        from dojo.grader.standins import run_script
        def test_it(): assert run_script(stdin="2").stdout == "4\\n"
    """
    colab = "from google.colab import drive\ndrive.mount('.')"
    with Grader(make_quest(tmp_path, checks, f'isolation = "{isolation}"')) as grader:
        right, wrong = (
            grader.grade({"problem.py": code(colab, program)}, 1)
            for program in ("print(int(input()) * 2)", "print(4)\n1 / 0\nprint(5)")
        )

    assert (right.score, [part.frame.cell for part in right.left_out]) == (100, [2])
    assert [part.frame.cell for part in wrong.left_out] == [2]


@pytest.mark.slow
def test_many_trials_that_wait_in_one_call_are_left_out(grade):
    start = "import asyncio\nqueue = asyncio.Queue()\nFIRST = await queue.put(1) or 'initial'"

    report = grade(start, USES_FIRST, *["print(await queue.get())"] * 5)

    assert (report.score, len(report.left_out)) == (100, 5)


def test_a_statement_that_waited_keeps_its_place(grade):
    report = grade("a = 1\n\n@wrap\n" + CRASHES, "def wrap(f):\n    return f")

    frame = report.failures[0].frames[-1]
    assert (frame.cell, frame.cell_line, frame.source) == (2, 5, "return drat")


def test_a_crash_names_the_cell(grade):
    report = grade(RIGHT, "!ls\n" + CRASHES)

    frame = report.failures[0].frames[-1]
    assert (frame.notebook, frame.cell, frame.cell_line) == ("lab.ipynb", 3, 3)
    assert "lab.ipynb, cell 3, line 3, in agent_loop" in report_page(report)


@pytest.mark.parametrize("before", ["import os", STARTER])
@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (CRASHES.replace("):", ")"), "line 1: a colon (:) is missing"),
        (CRASHES + "(", "line 2: Python cannot read this line (SyntaxError: '(' was never"),
        ("@tool\n" + CRASHES, "line 1: the file crashed while it was loading, with NameError"),
    ],
)
def test_an_answer_that_does_not_load_is_the_error(grade, before, answer, error):
    assert grade(before, answer, "print(1))").error.startswith(f"lab.ipynb, cell 3, {error}")


def test_the_import_that_the_answer_lacked_is_named_too(grade):
    report = grade("from not_installed import tool", "@tool\n" + RIGHT)

    assert "name 'tool' is not defined" in report.error
    assert [part.frame.source for part in report.left_out] == ["from not_installed import tool"]


def test_a_place_in_a_notebook_is_translated(grade):
    phrases = {
        "{file}, line {line}: {message}": "{file} บรรทัด {line}: {message}",
        "{file}, cell {cell}, line {line}: {message}": "{file} เซลล์ {cell}/{line}: {message}",
        "the program exits while it is being loaded.": "จบ",
    }
    report = translate_report(grade(RIGHT, "raise SystemExit"), Translator(phrases))

    assert report.left_out[0].message == "lab.ipynb เซลล์ 3/1: จบ"


def test_a_swallowed_error_names_the_cell(grade):
    head = CRASHES.splitlines()[0]
    report = grade("a = 1", f"{head}\n    try:\n        drat\n    except Exception:\n        pass")

    assert report.failures[0].message.startswith("Cell 3, line 3 raised NameError")


def test_the_file_that_holds_the_work_is_chosen(tmp_path):
    work, writes = notebook(CRASHES), "%%writefile problem.py\nimport tools\n" + CRASHES
    found = handed_in(
        tmp_path,
        {
            "ann.ipynb": work,
            "bo/Untitled3.ipynb": work,
            "bo/Untitled.ipynb": notebook("1 + 1"),
            "bo/problem.py": STARTER,
            "bo/.ipynb_checkpoints/Untitled3-checkpoint.ipynb": work,
            "cy/problem.py": CRASHES,
            "cy/problem.ipynb": notebook(RIGHT),
            "dee_41_880_problem.ipynb": notebook(RIGHT),
            "dee_41_881_problem (1).ipynb": work,
            "陈_7_assignsubmission_file/作业.ipynb": notebook(
                writes, "%%writefile tools.py\na = 1"
            ),
            "fay/lab.ipynb": notebook("import tools", CRASHES),
            "fay/tools.py": "a = 1",
            "gus/problem.py": "# In[1]:\nget_ipython()\n" + RIGHT,
            "gus/problem.ipynb": work,
            "hal.ipynb": work[:-9],
            "ivy/a.ipynb": work,
            "ivy/b.ipynb": work,
            "jo.ipynb": notebook(),
            "kim.ipynb": notebook("#" * 1_000_001),
        },
    )

    for student in ("ann", "bo", "cy", "dee", "陈", "fay", "gus"):
        assert CRASHES.encode() in found[student].files["problem.py"], student
    assert "tools.py" in found["陈"].files and "tools.py" in found["fay"].files
    assert "hal.ipynb is damaged" in found["hal"].unusable
    assert "Any of these" in found["ivy"].unusable
    assert "no Python code" in found["jo"].unusable
    assert "larger than 1 MB" in found["kim"].unusable


def test_zips_in_a_students_zip_are_opened_up_to_the_limits(tmp_path):
    inner = zipped({"work/problem.py": "a", "__MACOSX/work/._problem.py": "no"})
    middle = zipped({"folder/inner.zip": inner, "__MACOSX/._inner.zip": "no"})
    found = handed_in(
        tmp_path,
        {
            "ann_41_880_work.zip": zipped({"middle.zip": middle}),
            "bo.zip": zipped({"a.zip": zipped({"middle.zip": middle})}),
            "cy.zip": zipped({"inner.zip": inner[:-30]}),
            "dee.zip": zipped({f"{number}.zip": zipped({}) for number in range(30)}),
            "eve.zip": zipped({"old.zip": "junk", "new.zip": zipped({"a.ipynb": notebook("a")})}),
        },
    )

    assert found["ann"].files == {"problem.py": b"a"}
    assert "limit of 3 zips inside each other" in found["bo"].unusable
    assert "inner.zip is not a zip" in found["cy"].unusable
    assert "limit of 20 zips" in found["dee"].unusable
    assert found["eve"].files and "old.zip is not a zip" in found["eve"].note
