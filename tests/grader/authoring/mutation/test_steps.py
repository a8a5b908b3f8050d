import pytest
from support import CORPUS, corpus, make_quest, write_files

from dojo.grader.authoring import check_quest
from dojo.grader.authoring.mutation.steps import added_steps, watched
from dojo.grader.authoring.plain import PlainRun

REFERENCE = """
def answer(ask, question):
    reply = ask(f"Please answer: {question}")
    return {"reply": reply, "label": question.strip().lower(), "note": str(len(question))}

def collect(items):
    kept = []
    for item in items:
        kept.append(item["word"])
    return kept

def share(part, whole):
    return part / whole

def is_missing(text):
    return text is None

def is_early(text):
    return text is not None and text < "b"
"""
CHECKS = """
from problem import answer, collect, is_missing, is_early, share

def test_answer():
    for reply in (None, {text!r}):
        prompts = []
        result = answer(lambda prompt: prompts.append(prompt) or reply, {text!r})
        assert result["reply"] == reply
        assert result["label"] == {text!r}.strip().lower()
        assert {text!r} in prompts[0] and result["note"] == str(len({text!r}))

def test_collect():
    assert collect([dict(word=word) for word in {words!r}]) == {words!r}

def test_share():
    assert share(1, {whole}) == 1 / {whole}

def test_missing():
    assert is_missing(None) and {present}
    assert is_early("b") is False and is_early("a") and {no}
"""
UNTIDY = " Some Text" * 20


def survivors(folder, **values):
    make_quest(folder, CHECKS.format(**values))
    write_files(folder, {"solutions/reference.py": REFERENCE})
    audit = check_quest(folder, seeds=1)
    assert audit.mutation.killed
    return [
        [line for line in problem.detail.split("\n") if line.startswith("+")]
        for problem in audit.problems
        if "surviv" in problem.message
    ]


def test_tidy_values_let_added_steps_through_and_each_gap_is_one_problem(tmp_path):
    found = survivors(
        tmp_path,
        text="hi",
        words=["a", "b"],
        whole=4,
        present='not is_missing("a")',
        no="not is_early(None)",
    )

    expected = [
        ['"reply": reply.lower()', '"reply": reply.strip()', '"reply": reply[:100]'],
        ["question.strip().lower()[:100]"],
        ['item["word"].lower()', 'item["word"].strip()', 'item["word"][:100]'],
        ["dict.fromkeys(kept)", "kept[-10:]", "sorted(kept)"],
        ["round((part / whole), 2)"],
        ["return not text"],
        ['return text and text < "b"'],
        ["(text is None) or None"],
    ]
    for parts in expected:
        [gap] = [lines for lines in found if any(parts[0] in line for line in lines)]
        assert len(gap) >= len(parts)
        assert all(any(part in line for line in gap) for part in parts)
    assert "str(len(question))." not in str(found)
    assert "lower().strip()" not in str(found)


def test_varied_values_kill_them_all(tmp_path):
    words, present = [UNTIDY, "b", "a"] * 4, 'is_missing("") is False'

    no = 'is_early(None) is False and is_early("")'
    found = survivors(tmp_path, text=UNTIDY, words=words, whole=3, present=present, no=no)

    assert found == []


@pytest.mark.parametrize(("digits", "count"), [(2, 0), (4, 1)])
def test_a_number_is_rounded_again_only_if_that_can_change_it(digits, count):
    files = {"problem.py": f"def total(x):\n    return round(x * 1.07, {digits})\n".encode()}
    run = PlainRun(fitting_steps={site: {"round"} for site in range(10)})

    mutants = [mutant.applied_to(files)["problem.py"] for mutant in added_steps(files, [run])]

    assert sum(b"(round(x * 1.07" in mutant for mutant in mutants) == count


@pytest.mark.parametrize("name", corpus("right"))
def test_real_code_stays_valid_when_it_is_watched_or_gets_a_step(name):
    files = {"problem.py": (CORPUS / name).read_bytes()}
    steps = {"strip", "sort", "latest", "none-for-empty", "truth"}
    run = PlainRun(fitting_steps=dict.fromkeys(range(100), steps))

    compile(watched(files)["problem.py"], name, "exec")
    mutants = list(added_steps(files, [run]))

    assert mutants
    for mutant in mutants:
        compile(mutant.applied_to(files)["problem.py"], name, "exec")
