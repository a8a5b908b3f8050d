import pytest
from samples import Sample, word

from dojo.grader.standins import rng, show

pytestmark = pytest.mark.category("parameters")

TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}
PROPERTIES = ["function", "parameters", "properties"]


def expect_required(sample, names):
    required = sample.part("function", "parameters", "required")
    if not isinstance(required, list) or sorted(map(str, required)) != sorted(names):
        extra = isinstance(required, list) and any(name not in names for name in required)
        mistake = "optional-marked-required" if extra else "required-not-marked"
        sample.fail('schema...["required"]', required, show(names), mistake)


def test_every_parameter():
    """The properties are the function's parameters, and nothing else."""
    names = [word(prefix) for prefix in ("city", "days", "unit")]
    for parameters in ([f"{names[0]}: str"], [f"{names[1]}: int", f"{names[2]}: str = 'C'"]):
        sample = Sample(*parameters)
        expected = [parameter.partition(":")[0] for parameter in parameters]
        found = sample.part(*PROPERTIES)
        if not isinstance(found, dict) or set(found) != set(expected):
            wanted = f"the keys {show(expected)}"
            sample.fail('schema...["properties"]', found, wanted, "wrong-parameters")


@pytest.mark.points(2)
def test_simple_types():
    """str, int, float and bool get their JSON names."""
    hints = {word("value"): hint for hint in rng().sample(list(TYPES), 4)}
    sample = Sample(*(f"{name}: {hint}" for name, hint in hints.items()))
    for name, hint in hints.items():
        sample.expect([*PROPERTIES, name, "type"], TYPES[hint], "wrong-type")
    sample = Sample("price: float = 1")
    sample.expect([*PROPERTIES, "price", "type"], "number", "wrong-type")


def test_no_hint():
    """A parameter with no type hint is a string."""
    name = word("note")
    sample = Sample(name, "count: int")
    if name not in sample.part(*PROPERTIES):
        found = sample.part(*PROPERTIES)
        sample.fail('schema...["properties"]', found, f'the key "{name}"', "wrong-parameters")
    sample.expect([*PROPERTIES, name, "type"], "string", "wrong-type")


def test_lists():
    """A list is an array, with the type of its items."""
    hints = {word("values"): hint for hint in rng().sample(list(TYPES), 4)}
    for name, hint in hints.items():
        sample = Sample(f"{name}: list[{hint}]")
        sample.expect([*PROPERTIES, name, "type"], "array", "list-not-described")
        about = sample.part(*PROPERTIES, name)
        items = about.get("items")
        if not isinstance(items, dict) or items.get("type") != TYPES[hint]:
            wanted = f'"items": {show({"type": TYPES[hint]})}'
            sample.fail(f'schema...["{name}"]', about, wanted, "list-not-described")


@pytest.mark.points(2)
def test_required():
    """Only the parameters with no default are required."""
    city, country, days = word("city"), word("country"), word("days")
    expect_required(Sample(f"{city}: str", f"{country}: str", f"{days}: int = 7"), [city, country])


def test_empty_defaults():
    """A default of 0, "", False or None makes a parameter optional too."""
    city = word("city")
    for optional in ("skip: int = 0", 'note: str = ""', "exact: bool = False", "unit=None"):
        expect_required(Sample(f"{city}: str", optional), [city])
