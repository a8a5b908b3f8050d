from fake_model import FakeClient, FakeRegistry, use
from problem import run_on_budget

# At these prices, each reply of the fake model costs 2 dollars.
PRICES = {"prompt": 10_000, "completion": 50_000}


def read(page):
    return f"The text of page {page}."


def play(pages, **limits):
    """The model reads these pages, then answers. Each of its calls takes 10 seconds."""
    client = FakeClient(*[use("read", page=page) for page in pages], "The end.")
    messages = [{"role": "user", "content": "Read the book."}]
    budget = {"steps": 20, "seconds": 1000, "dollars": 1000, **limits}

    def clock():
        return 5000 + 10 * len(client.requests)

    result = run_on_budget(client, "model", messages, FakeRegistry(read), budget, PRICES, clock)
    assert isinstance(result, dict), f"run_on_budget must return a dict, not {result!r}."
    return result


def expect(result, **expected):
    for key, value in expected.items():
        assert result.get(key) == value, f'"{key}" should be {value!r}, not {result.get(key)!r}.'


def test_answer():
    """Within the budget, the answer is returned with the number of steps."""
    expect(play([1, 2]), answer="The end.", stopped_by=None, steps=3)


def test_steps():
    """The run stops when its steps are used up."""
    expect(play([1, 2, 3, 4], steps=2), answer=None, stopped_by="steps", steps=2)


def test_seconds():
    """The run stops when its time is used up."""
    expect(play([1, 2, 3, 4], seconds=25), stopped_by="seconds", steps=3)


def test_dollars():
    """The run stops when its money is used up."""
    expect(play([1, 2, 3, 4], dollars=3), stopped_by="dollars", steps=2)


def test_circles():
    """The run stops after two stale steps in a row."""
    expect(play([1, 2, 1, 2, 1, 2]), stopped_by="circles", steps=4)
