import pytest
from play import pages

from dojo.grader.standins import rng

pytestmark = pytest.mark.category("budget")


@pytest.mark.points(2)
def test_steps():
    """The model is called no more than budget["steps"] times."""
    for steps in (rng().randint(2, 4), 1):
        play = pages(steps + 2).run(steps=steps)
        why = f"The budget allows {steps}."
        play.expect_steps(steps, why, "steps-miscounted", "steps-miscounted")


@pytest.mark.points(2)
def test_seconds():
    """The run stops once its seconds have passed on the clock, in the model or in a tool."""
    for slow, spare in (("model_seconds", 1), ("tool_seconds", 1), ("model_seconds", 0)):
        steps, each = rng().randint(2, 3), rng().randint(5, 30)
        play = pages(steps + 2)
        setattr(play, slow, each)
        seconds = steps * each - spare
        why = f"Each step takes {each} s, and the budget is {seconds} s."
        play.run(seconds=seconds).expect_steps(steps, why, "time-misread", "time-misread")
    play = pages(2)
    play.model_seconds = 10
    why = "Each step takes 10 s, and the budget is 20.5 s."
    play.run(seconds=20.5).expect_steps(3, why, early="time-misread")


@pytest.mark.points(2)
def test_dollars():
    """The run stops once all its calls together have cost the budget."""
    steps = rng().randint(3, 4)
    for dollars in (lambda cost: cost(steps) * 0.999, lambda cost: cost(steps - 1) * 1.001):
        play = pages(steps + 2)
        play.shows_spending = True
        play.run(dollars=dollars(play.cost))
        why = f"The budget is ${play.budget['dollars']:.5f}, which step {steps} uses up."
        play.expect_steps(steps, why, *[cost_mistake(play)] * 2)


def cost_mistake(play):
    """A sum that is right for one call but not for several is not being added up."""
    reported, made = (
        play.out.get("dollars") if isinstance(play.out, dict) else None,
        len(play.requests),
    )
    if type(reported) is not float:
        return "cost-miscalculated"
    if abs(reported - play.cost(made)) < 1e-9:
        return "checked-after-spending" if made else "cost-miscalculated"
    last_only = abs(reported - play.cost(made) + play.cost(made - 1)) < 1e-9
    return "cost-not-summed" if last_only else "cost-miscalculated"


@pytest.mark.points(2)
def test_nothing_to_spend():
    """With a budget of 0, the model is not called at all."""
    pages(1).run().expect_steps(2, "There is plenty to spend.")
    for guard in ("dollars", "seconds", "steps"):
        why = f'budget["{guard}"] is 0, so it is used up from the start.'
        pages(1).run(**{guard: 0}).expect_steps(0, why, "checked-after-spending")


@pytest.mark.points(2)
def test_total_cost():
    """The report's "dollars" is the cost of every call, the last one included."""
    for play, steps in ((pages(0), 9), (pages(2), 9), (pages(4), 2)):
        play.shows_spending = True
        play.run(steps=steps)
        made = len(play.requests) or play.expect_steps(1, "There is plenty to spend.")
        play.expect("dollars", play.cost(made), cost_mistake(play))


def test_no_usage():
    """A response whose usage is None counts as free."""
    play = pages(2)
    play.usage[1] = None
    try:
        play.run()
    except (AttributeError, TypeError, KeyError):
        if len(play.requests) != 2:
            raise
        play.expect_steps(3, "Its usage was None, and your code crashed.", early="no-usage-crashes")
    play.expect_steps(3, "There is plenty to spend.")
    play.expect("dollars", play.cost(3), cost_mistake(play))
