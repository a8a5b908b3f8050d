"""The twelve checks of ../../pytest, as gradescope-utils needs them: in unittest, with weights."""

from unittest import TestCase

from dialogue import AWKWARD_REMARKS, EMPTY_DRAFTS, Outage, entries, play
from gradescope_utils.autograder_utils.decorators import weight
from problem import agent_loop


class AgentLoop(TestCase):
    @weight(1)
    def test_approval_ends_the_loop(self):
        for accept in (1, 3, 5):
            dialogue, _ = play(agent_loop, accept=accept)
            self.assertEqual(dialogue.speakers, "GR" * accept)

    @weight(1)
    def test_the_limit_ends_the_loop(self):
        dialogue, _ = play(agent_loop, drafts=["again"], remarks=[""])
        self.assertEqual(dialogue.speakers, "GR" * 5)
        for limit in (1, 100):
            dialogue, _ = play(agent_loop, max_iterations=limit)
            self.assertEqual(dialogue.speakers, "GR" * limit)
        for limit in (0, -1):
            dialogue, outcome = play(agent_loop, limit)
            self.assertEqual(dialogue.speakers, "")
            self.assertEqual(
                [outcome["result"], outcome["iterations"], entries(outcome)], [None, 0, []]
            )

    @weight(1)
    def test_an_outage_is_not_hidden(self):
        for speaker in "GR":
            with self.assertRaises(Outage):
                play(agent_loop, fails=speaker)

    @weight(1)
    def test_the_opening_prompt(self):
        dialogue, _ = play(agent_loop, accept=1)
        self.assertEqual(dialogue.heard["G"], ["initial"])

    @weight(1)
    def test_remarks_go_to_the_generator(self):
        dialogue, _ = play(agent_loop, accept=3)
        self.assertEqual(dialogue.heard["G"][1:], ["remark 1", "remark 2"])
        dialogue, _ = play(agent_loop, 6, accept=6, remarks=AWKWARD_REMARKS)
        self.assertEqual(dialogue.heard["G"][1:], AWKWARD_REMARKS)

    @weight(1)
    def test_drafts_go_to_the_reviewer(self):
        dialogue, _ = play(agent_loop, accept=2)
        self.assertEqual(dialogue.heard["R"], ["text 1", "text 2"])
        dialogue, _ = play(agent_loop, accept=5, drafts=EMPTY_DRAFTS)
        self.assertEqual(dialogue.heard["R"], EMPTY_DRAFTS)

    @weight(1)
    def test_every_round_is_recorded(self):
        _, outcome = play(agent_loop, accept=2)
        self.assertEqual(
            entries(outcome), [[1, "text 1", False, "remark 1"], [2, "text 2", True, "remark 2"]]
        )

    @weight(1)
    def test_the_record_is_faithful(self):
        _, outcome = play(agent_loop, drafts=EMPTY_DRAFTS, remarks=AWKWARD_REMARKS)
        pairs = enumerate(zip(EMPTY_DRAFTS, AWKWARD_REMARKS, strict=True), 1)
        self.assertEqual(
            entries(outcome), [[n, draft, False, remark] for n, (draft, remark) in pairs]
        )

    @weight(1)
    def test_a_second_loop_starts_afresh(self):
        _, first = play(agent_loop, accept=2)
        dialogue, second = play(agent_loop, accept=1)
        self.assertEqual(len(entries(first)), 2)
        self.assertEqual(entries(second), [[1, "text 1", True, "remark 1"]])
        self.assertEqual(dialogue.heard["G"], ["initial"])

    @weight(1)
    def test_the_outcome_after_approval(self):
        _, outcome = play(agent_loop, accept=3)
        self.assertIsInstance(outcome, dict)
        self.assertIs(type(outcome["iterations"]), int)
        self.assertEqual([outcome["result"], outcome["iterations"]], ["text 3", 3])

    @weight(1)
    def test_the_outcome_without_approval(self):
        _, outcome = play(agent_loop, 4)
        self.assertEqual([outcome["result"], outcome["iterations"]], ["text 4", 4])

    @weight(1)
    def test_an_empty_draft_can_be_the_outcome(self):
        for empty in EMPTY_DRAFTS:
            _, approved = play(agent_loop, accept=2, drafts=["first", empty])
            self.assertEqual(approved["result"], empty)
            _, exhausted = play(agent_loop, 2, drafts=["first", empty])
            self.assertEqual(exhausted["result"], empty)
