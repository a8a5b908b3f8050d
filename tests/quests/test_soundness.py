import pytest
from support import QUESTS

BUNDLED = sorted(manifest.parent.name for manifest in QUESTS.glob("*/quest.toml"))


@pytest.mark.parametrize("quest", BUNDLED)
def test_a_bundled_quest_is_sound(dojo, quest):
    result = dojo("author", "check", QUESTS / quest, "--seeds", 3, timeout=900)

    assert result.returncode == 0, result.stdout + result.stderr
    assert f"{quest} is sound." in result.stdout
    assert "0 unexplained" in " ".join(result.stdout.split())


def test_the_quests_that_give_a_fake_model_give_the_same_one():
    """Each has its own copy, so that a quest's folder and its version stand alone."""
    copies = [path.read_bytes() for path in QUESTS.glob("*/data/fake_model.py")]

    assert len(copies) > 1
    assert len(set(copies)) == 1
