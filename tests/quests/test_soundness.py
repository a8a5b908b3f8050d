import pytest
from support import QUESTS

from dojo.grader import Grader, load_quest

BUNDLED = sorted(manifest.parent.name for manifest in QUESTS.glob("*/quest.toml"))


@pytest.mark.slow
@pytest.mark.parametrize("quest", BUNDLED)
def test_a_bundled_quest_is_sound(dojo, quest):
    result = dojo("author", "check", QUESTS / quest, "--seeds", 1, timeout=1800)

    assert result.returncode == 0, result.stdout + result.stderr
    assert f"{quest} is sound." in result.stdout
    assert "0 unexplained" in " ".join(result.stdout.split())


@pytest.mark.parametrize("name", BUNDLED)
def test_the_reference_scores_100_with_other_seeds_too(name):
    quest = load_quest(QUESTS / name)

    with Grader(quest) as grader:
        reports = [grader.grade(quest.answers("solutions")["reference"], seed) for seed in (2, 3)]

    assert [report.score for report in reports] == [100, 100], reports


@pytest.mark.parametrize("name", ["fake_model.py", "practice_model.py", "toolbox.py"])
def test_the_quests_that_give_a_module_give_the_same_one(name):
    """Each has its own copy, so that a quest's folder and its version stand alone."""
    copies = [path.read_bytes() for path in QUESTS.glob(f"*/data/{name}")]

    assert len(copies) > 1
    assert len(set(copies)) == 1
