import pytest
from support import QUESTS

BUNDLED = sorted(manifest.parent.name for manifest in QUESTS.glob("*/quest.toml"))


@pytest.mark.parametrize("quest", BUNDLED)
def test_a_bundled_quest_is_sound(dojo, quest):
    result = dojo("author", "check", QUESTS / quest, "--seeds", 3, timeout=900)

    assert result.returncode == 0, result.stdout + result.stderr
    assert f"{quest} is sound." in result.stdout
    assert "0 unexplained" in " ".join(result.stdout.split())
