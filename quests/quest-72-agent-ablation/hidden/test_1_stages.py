import pytest
from lab import DOMAIN, GENERAL, STAGES, TOOL, Lab, query

from dojo.grader.standins import fail, same, show
from dojo.grader.standins.model import MODEL

pytestmark = pytest.mark.category("stages")


@pytest.mark.points(2)
def test_each_stage_has_its_tools():
    """The bare stage has no tools, and each of the others has a new registry of its own."""
    lab = Lab().run(strict=True)
    due = [[], [lab.general], [lab.general, lab.domain]]
    for call, names in zip(lab.make_registry.calls, lab.make_registry.received, strict=True):
        if not any(same(names, each) for each in due):
            message = "No stage is left that has a registry with just these skills."
            note = f"expected {show(due[0], 70)}" if due else "expected three calls"
            fail(message, mistake="wrong-tools", at=call, note=note)
        due.remove(names)
    for stage in STAGES:
        lab.first_request(stage)
        lab.record(stage)


@pytest.mark.points(2)
def test_each_stage_is_told_its_own_skills():
    """A stage is told the question, how to answer, and its own skills, but no others."""
    lab = Lab().run()
    for stage, count in zip(STAGES, (0, 0, 1, 2), strict=True):
        request = lab.first_request(stage)
        words = [word for skill in lab.skills for word in skill.values()]
        for word in (lab.question, "ANSWER:", *words[: 2 * count]):
            if word not in request.text or request.model != MODEL:
                message = f'The stage "{stage}" must ask the given model, and tell it all it needs.'
                fail(message, mistake="prompt-lacks", at=request.call, note=f'expected "{word}"')
        for word in (lab.expected, *words[2 * count :]):
            if word in request.text:
                message = f'The stage "{stage}" is told "{word}", so the comparison is not fair.'
                at = request.at_text(word)
                fail(message, mistake="prompt-leaks", at=at, note=f'expected no "{word}"')


@pytest.mark.points(3)
def test_each_stage_starts_afresh():
    """Each stage is a new conversation, in which its own tool results reach the model."""
    lab = Lab()
    for stage in (TOOL, GENERAL):
        lab.script[stage][:0] = [query()]
    lab.run(strict=True)
    for stage in STAGES:
        request = lab.first_request(stage)
        if found := [word for word in ("guess-", "rows-") if word in request.text]:
            fail(
                f'The stage "{stage}" can see what an earlier stage found.',
                mistake="history-shared",
                at=request.at_text(found[0]),
                note="expected a new conversation",
            )
    for stage in (TOOL, GENERAL):
        if "rows-" not in (last := lab.requests[stage][-1]).text:
            message = "The model asked for a tool, and never got its result."
            fail(message, mistake="loop-broken", at=last.call, note="expected another call")
    if lab.requests[DOMAIN][1:]:
        call = lab.requests[DOMAIN][1].call
        fail("The model had answered.", mistake="loop-broken", at=call, note="expected no call")
