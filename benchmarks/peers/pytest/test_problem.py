"""Twelve checks of quest 63, as a teacher would write them for plain pytest."""

import pytest
from dialogue import AWKWARD_REMARKS, EMPTY_DRAFTS, Outage, entries, play
from problem import agent_loop


def test_approval_ends_the_loop():
    for accept in (1, 3, 5):
        dialogue, _ = play(agent_loop, accept=accept)
        assert dialogue.speakers == "GR" * accept


def test_the_limit_ends_the_loop():
    dialogue, _ = play(agent_loop, drafts=["again"], remarks=[""])
    assert dialogue.speakers == "GR" * 5
    for limit in (1, 100):
        dialogue, _ = play(agent_loop, max_iterations=limit)
        assert dialogue.speakers == "GR" * limit
    for limit in (0, -1):
        dialogue, outcome = play(agent_loop, limit)
        assert dialogue.speakers == ""
        assert [outcome["result"], outcome["iterations"], entries(outcome)] == [None, 0, []]


def test_an_outage_is_not_hidden():
    for speaker in "GR":
        with pytest.raises(Outage):
            play(agent_loop, fails=speaker)


def test_the_opening_prompt():
    dialogue, _ = play(agent_loop, accept=1)
    assert dialogue.heard["G"] == ["initial"]


def test_remarks_go_to_the_generator():
    dialogue, _ = play(agent_loop, accept=3)
    assert dialogue.heard["G"][1:] == ["remark 1", "remark 2"]
    dialogue, _ = play(agent_loop, 6, accept=6, remarks=AWKWARD_REMARKS)
    assert dialogue.heard["G"][1:] == AWKWARD_REMARKS


def test_drafts_go_to_the_reviewer():
    dialogue, _ = play(agent_loop, accept=2)
    assert dialogue.heard["R"] == ["text 1", "text 2"]
    dialogue, _ = play(agent_loop, accept=5, drafts=EMPTY_DRAFTS)
    assert dialogue.heard["R"] == EMPTY_DRAFTS


def test_every_round_is_recorded():
    _, outcome = play(agent_loop, accept=2)
    assert entries(outcome) == [[1, "text 1", False, "remark 1"], [2, "text 2", True, "remark 2"]]


def test_the_record_is_faithful():
    _, outcome = play(agent_loop, drafts=EMPTY_DRAFTS, remarks=AWKWARD_REMARKS)
    pairs = enumerate(zip(EMPTY_DRAFTS, AWKWARD_REMARKS, strict=True), 1)
    assert entries(outcome) == [[n, draft, False, remark] for n, (draft, remark) in pairs]


def test_a_second_loop_starts_afresh():
    _, first = play(agent_loop, accept=2)
    dialogue, second = play(agent_loop, accept=1)
    assert len(entries(first)) == 2
    assert entries(second) == [[1, "text 1", True, "remark 1"]]
    assert dialogue.heard["G"] == ["initial"]


def test_the_outcome_after_approval():
    _, outcome = play(agent_loop, accept=3)
    assert isinstance(outcome, dict)
    assert type(outcome["iterations"]) is int
    assert [outcome["result"], outcome["iterations"]] == ["text 3", 3]


def test_the_outcome_without_approval():
    _, outcome = play(agent_loop, 4)
    assert [outcome["result"], outcome["iterations"]] == ["text 4", 4]


def test_an_empty_draft_can_be_the_outcome():
    for empty in EMPTY_DRAFTS:
        _, approved = play(agent_loop, accept=2, drafts=["first", empty])
        assert approved["result"] == empty
        _, exhausted = play(agent_loop, 2, drafts=["first", empty])
        assert exhausted["result"] == empty
