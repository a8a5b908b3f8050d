"""What counts as alike, and what does not."""

import random
import re
from itertools import combinations

import pytest
from disguises import LEVELS, disguised
from support import CORPUS, QUEST_63, QUESTS, corpus, make_quest, problem

from dojo.grader.quest.folder import load_quest
from dojo.grader.similar import Answer, Given, compare, side_by_side

QUEST = load_quest(QUEST_63)
STARTER = (QUEST_63 / "starter.py").read_text(encoding="utf-8")
APART = {
    name: (CORPUS / "right" / f"{name}.py").read_text(encoding="utf-8")
    for name in [
        *("beginner_while", "recursive", "validates_arguments", "deepcopies_drafts"),
        *("match_statement", "ordered_dicts", "worker_thread", "timing_decorator"),
        *("json_trace_extra_keys", "dataclass_future_annotations"),
    ]
}
ORIGINAL = APART["beginner_while"]
COUNTING = """\
def commonest(text, count):
    seen = {}
    for word in text.split():
        if word in seen:
            seen[word] += 1
        else:
            seen[word] = 1
    top = sorted(seen, key=seen.get)[-count:]
    top.reverse()
    return top
"""
PRIME = """\
def is_prime(n):
    for d in range(2, int(n**0.5) + 1):
        if n % d == 0:
            return False
    return n > 1
"""


def answers(sources):
    return [
        Answer(name, source if isinstance(source, dict) else problem(source))
        for name, source in sources.items()
    ]


def pairs(sources, quest=QUEST, kind="class", **options):
    found = compare(quest, answers(sources), **options).pairs
    return {frozenset((pair.a, pair.b)): pair.similarity for pair in found if pair.kind == kind}


def every_pair(*names):
    return set(map(frozenset, combinations(names, 2)))


def copy_of(source, level="restyled", seed=0):
    return disguised(source, LEVELS[level], random.Random(seed), STARTER)


def test_names_comments_order_and_layout_change_nothing():
    for seed, source in enumerate(APART.values()):
        assert [*pairs({"a": source, "b": copy_of(source, "reordered", seed)}).values()] == [1]


def test_own_methods_attributes_and_import_names_are_renamed_too():
    source = (CORPUS / "wrong" / "strips_feedback.py").read_text()
    source += "import json\nLOG = json.dumps([Loop(generator=1, reviewer=2).step()])\n"
    copy = re.sub(r"\b(step|prompt|Loop|self)\b", r"my_\1", source)
    copy = copy.replace("import json", "from json import dumps as d").replace("json.dumps", "d")

    assert [*pairs({"a": source, "b": copy}).values()] == [1]


@pytest.mark.parametrize("size", [1, 2, 4, 9])
def test_a_small_class_shows_its_padded_copy_and_no_other_pair(size):
    sources = dict(list(APART.items())[:size]) | {"copy": copy_of(ORIGINAL)}

    found = pairs(sources)

    assert found.keys() == every_pair("beginner_while", "copy")
    assert min(found.values()) > 0.8


@pytest.mark.parametrize(("ring", "others"), [(3, 0), (4, 2), (5, 5), (9, 9)])
def test_every_pair_of_a_ring_is_listed(ring, others):
    copies = {f"copy {seed}": copy_of(ORIGINAL, seed=seed) for seed in range(ring)}

    assert pairs(copies | dict(list(APART.items())[1 : others + 1])).keys() == every_pair(*copies)


def test_what_most_of_the_class_wrote_does_not_count():
    most = {f"most {seed}": copy_of(APART["recursive"], "renamed", seed) for seed in range(11)}

    found = compare(QUEST, answers(most | {"a": ORIGINAL, "b": copy_of(ORIGINAL)}))

    assert [(pair.a, pair.b) for pair in found.pairs] == [("a", "b")]
    assert found.like_most == list(most)


@pytest.mark.parametrize(("ring", "others"), [(5, 0), (5, 1), (7, 3)])
def test_a_ring_that_is_most_of_a_small_class_is_listed_after_other_copies(ring, others):
    copies = {f"copy {seed}": copy_of(ORIGINAL, seed=seed) for seed in range(ring)}
    pair = {"a": APART["timing_decorator"], "b": copy_of(APART["timing_decorator"])}

    found = pairs(copies | dict(list(APART.items())[1 : others + 1]) | pair)

    assert found.keys() == every_pair(*copies) | every_pair(*pair)
    assert found.pop(frozenset(pair)) > 0.7 >= max(found.values())


def test_a_helper_that_a_whole_small_class_has_makes_no_ring():
    helper = (QUESTS / "quest-70-skill-loader/solutions/reference.py").read_text(encoding="utf-8")
    sources = {name: f"{source}\nSTEP = 1\n{helper}" for name, source in list(APART.items())[:7]}

    assert pairs(sources) == {}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("    return top", "    result = top\n    final = result\n    return final"),
        ("    for word in text.split():", "    words = text.split()\n    for word in words:"),
        ("{}", "dict()"),
        ("seen[word] += 1", "seen[word] = seen[word] + 1"),
        (
            "in seen:\n            seen[word] += 1\n        else:\n            seen[word] = 1",
            "not in seen:\n            seen[word] = 1\n        else:\n            seen[word] += 1",
        ),
    ],
)
def test_another_spelling_changes_nothing_and_is_marked(before, after):
    copy = COUNTING.replace(before, after)

    _, [right] = side_by_side(Given(QUEST), set(), problem(COUNTING), problem(copy))

    assert copy != COUNTING
    assert [*pairs({"a": COUNTING, "b": copy}).values()] == [1]
    assert {line.text.strip() for line in right.lines[1:] if not line.partner} <= {"", "else:"}


def test_padding_with_loops_and_a_logger_does_not_hide_a_copy():
    padding = "    n = 0\n    for _ in range(3):\n        n += 1\n    say(text)\n"
    logger = "def say(what):\n    if len(what) > 3:\n        print(what)\n"
    copy = logger + COUNTING.replace("    top =", f"{padding}    top =")

    assert min(pairs({"a": COUNTING, "b": copy}).values()) > 0.9


def test_a_pair_of_short_answers_comes_with_a_doubt():
    found = compare(QUEST, answers({"a": PRIME, "b": PRIME, "c": ORIGINAL, "d": ORIGINAL}))

    assert [pair.a for pair in found.pairs] == ["c", "a"]
    assert [names for _, names in found.doubts] == [["a", "b"]]


@pytest.mark.parametrize("where", ["starter.py", "lesson.md", "lesson.th.md"])
def test_what_the_quest_gives_does_not_count(tmp_path, where):
    text = ORIGINAL if where == "starter.py" else f"# Loops\n\n```python\n{ORIGINAL}```\n"
    quest = make_quest(tmp_path / "q", "", files={where: text})
    sources = {"a": ORIGINAL, "b": copy_of(ORIGINAL, "reordered")}
    sources |= {name: f"{ORIGINAL}\n{APART[name]}" for name in ("recursive", "match_statement")}

    found = compare(quest, answers(sources))

    assert (found.pairs, found.too_short) == ([], ["a", "b"])


def test_short_answers_are_not_paired(tmp_path):
    source = "def total(items):\n    result = sum(items)\n    return result\n"

    found = compare(make_quest(tmp_path / "q", ""), answers({"a": source, "b": source, "c": ""}))

    assert (found.pairs, found.too_short) == ([], ["a", "b", "c"])


def test_solutions_and_earlier_terms_are_compared_but_not_a_students_own_earlier_work():
    solution = (QUEST_63 / "solutions" / "lazy_rounds.py").read_text()
    now = answers({"a": copy_of(solution), "b": copy_of(ORIGINAL), "again": APART["recursive"]})
    earlier = answers({"old": ORIGINAL, "twin": APART["recursive"]})
    now[2].person = earlier[1].person = 7

    found = {(pair.a, pair.b, pair.kind) for pair in compare(QUEST, now, earlier).pairs}

    assert found == {("a", "lazy_rounds", "solution"), ("b", "old", "earlier")}


def test_a_large_class_finds_its_copies_and_lists_few_pairs_for_each_answer():
    paths = sorted(QUESTS.glob("*/solutions/reference.py"))
    sources = {path.parts[-3]: path.read_text(encoding="utf-8") for path in paths}
    copies = {f"copy of {name}": copy_of(source) for name, source in sources.items()}
    crowd = {f"crowd {number}": ORIGINAL for number in range(20)}

    found = pairs(sources | copies | crowd)

    of_crowd = {pair for pair in found if pair <= crowd.keys()}
    assert found.keys() - of_crowd == {frozenset((name, f"copy of {name}")) for name in sources}
    assert set().union(*of_crowd) == crowd.keys()
    assert len(of_crowd) <= 10 * len(crowd)


@pytest.mark.parametrize(
    "broken",
    [
        f"```python\n{ORIGINAL}```\n",
        ORIGINAL.replace("max_iterations:", "max_iterations"),
        ORIGINAL.replace("item = {}", "item = {"),
        ORIGINAL.replace("    done = False", "      done = False"),
        ORIGINAL + "\ndef unfinished():\n",
        ORIGINAL + "print 'old'\n'''never closed\n\0",
        ORIGINAL + "x = " + "(" * 5000 + ")" * 5000,
        ORIGINAL + "x = " + "-" * 50_000 + "1",
        ORIGINAL + "x = 1" + " + 1" * 20_000,
        ORIGINAL + "x = a" + ".b" * 900,
        ORIGINAL + "x = 0x" + "f" * 9000 + "\ny = '\\ud800 z \\d'",
        ORIGINAL + "if a: pass\n" + "elif a: pass\n" * 500,
        ORIGINAL + "# more\n" * 100_000,
        ORIGINAL.encode("utf-8-sig").replace(b"\n", b"\r") + b"# \xff",
        ORIGINAL.replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=range(15),
)
def test_a_copy_is_found_though_python_cannot_take_all_of_it(broken):
    assert pairs({"a": ORIGINAL, "b": broken}).keys() == every_pair("a", "b")


def test_damaged_answers_never_break_it(tmp_path):
    rng, quest = random.Random(1), make_quest(tmp_path / "q", "", 'isolation = "shared"')
    sources = {}
    for name in corpus("right") + corpus("unruly") + corpus("broken"):
        for number in range(4):
            content = bytearray((CORPUS / name).read_bytes())
            for _ in range(rng.choice([1, 5, 40])):
                at = rng.randrange(len(content) + 1)
                content[at : at + rng.randrange(9)] = rng.choices(b"\n\t (:'\"\\\0\xe0\x0c]", k=2)
            sources[f"{name} {number}"] = bytes(content)

    found = compare(quest, answers(sources))

    assert found.answers == len(sources)
    for pair in found.pairs[:20]:
        sides = side_by_side(Given(quest), set(), *(problem(sources[n]) for n in (pair.a, pair.b)))
        assert all(any(line.partner for line in side[0].lines) for side in sides)


def test_code_that_moves_to_another_file_is_matched_and_marked():
    source = APART["validates_arguments"]
    helper, _, rest = source.partition("def agent_loop")
    moved = {
        "problem.py": f"import tools\n# mine\ndef agent_loop{rest}".replace("_ch", "tools._ch"),
        "tools.py": helper,
    }
    moved = {name: text.encode() for name, text in moved.items()}

    [left], [main, tools] = side_by_side(Given(QUEST), set(), problem(source), moved)

    assert [*pairs({"a": source, "b": moved}).values()] == [1]
    assert left.lines[1].partner == "tools.py:2"
    assert tools.lines[1].partner == "problem.py:2"
    # The import, the comment and the starter's line, then the first of the copy.
    assert [bool(line.partner) for line in main.lines[:4]] == [False, False, False, True]
