"""Model-written, model-labelled answers to the track's quests, kept in tests/corpus/track/.

A file named right_* follows the lesson in an unusual way. One named wrong_* breaks one rule of it.
"""

import pytest
from support import CORPUS, QUEST_63, QUESTS, ROOT, by_name, problem

from dojo.grader import Grader, load_quest

FOLDERS = sorted(path for path in (ROOT / "tests" / "corpus" / "track").iterdir() if path.is_dir())
SEEDS = (1, 2)


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name[6:8])
def test_only_the_right_answers_score_100(folder):
    misjudged = []
    with Grader(load_quest(QUESTS / folder.name)) as grader:
        for path in sorted(folder.glob("*.py")):
            for seed in SEEDS:
                report = grader.grade(problem(path.read_bytes()), seed)
                verdict = "right" if report.score == 100 else "wrong"
                if report.error or not path.name.startswith(f"{verdict}_"):
                    messages = [check.message for check in report.failures]
                    misjudged.append((path.name, seed, report.score, report.error or messages))

    assert misjudged == []


@pytest.mark.parametrize(
    ("answer", "mistake"),
    [
        ("quest-62-minimal-agent/wrong_dict_access.py", "reply-read-as-dict"),
        ("quest-63-agent-loop/wrong_tidies_result.py", "draft-changed-in-result"),
        ("quest-65-agent-budget/wrong_per_thousand.py", "cost-miscalculated"),
    ],
)
def test_one_bug_gets_its_own_diagnosis_and_no_other(answer, mistake):
    path = ROOT / "tests" / "corpus" / "track" / answer
    with Grader(load_quest(QUESTS / path.parent.name)) as grader:
        assert grader.grade(problem(path.read_bytes()), 1).mistakes == [mistake]


def test_a_read_that_counts_too_soon_is_not_blamed_on_the_refusal_or_the_loop():
    quest = load_quest(QUESTS / "quest-71-skill-gate")
    with Grader(quest) as grader:
        report = grader.grade(quest.answers("mistakes")["same-reply-opens"], 1)

    assert report.mistakes == ["same-reply-opens"]


@pytest.mark.parametrize(
    ("answer", "mistake", "words"),
    [
        ("quest-67-supervisor/wrong_first_bracket.py", "good-plan-refused", "Your plan is"),
        ("quest-67-supervisor/wrong_slice_too_short.py", "good-plan-refused", "JSONDecodeError"),
        ("quest-67-supervisor/wrong_key_taken_for_a_failure.py", "hidden-error", "KeyError"),
        (
            "quest-60-three-neighbours/wrong_no_f_before_the_quotes.py",
            "language-not-sent",
            "has {language} in place of a value",
        ),
        ("quest-72-agent-ablation/wrong_right_none.py", "right-not-bool", '"right"'),
        ("quest-72-agent-ablation/wrong_typo.py", "unknown-name", "Did you mean messages?"),
    ],
)
def test_the_first_failure_names_the_bug(answer, mistake, words):
    path = ROOT / "tests" / "corpus" / "track" / answer
    with Grader(load_quest(QUESTS / path.parent.name)) as grader:
        first = grader.grade(problem(path.read_bytes()), 1).failures[0]

    assert first.mistake == mistake
    assert words in first.message


def test_a_loop_with_no_guard_has_its_first_extra_round_marked():
    with Grader(load_quest(QUEST_63)) as grader:
        source = (CORPUS / "wrong" / "no_guard.py").read_bytes()
        report = grader.grade(problem(source), 1)
    trace = by_name(report)["test_high_limit"].trace

    assert [step.label for step in trace if step.wrong] == ["round 102"]
