import json

import pytest
from dispatch import Shelf
from problem import Registry
from samples import Sample

from dojo.grader.standins import RETURN, fail, returned, rng, same, show, token

pytestmark = pytest.mark.category("registry")


def expect_schemas(registry, tools, mistake):
    schemas = returned(registry.schemas(), list, mistake="wrong-schemas")
    if schemas != [tool.schema for tool in tools]:
        names = [tool.schema["function"]["name"] for tool in tools]
        fail(
            f"schemas() should be a list of the schemas of {show(names)}, and of no other tool.",
            mistake=mistake if len(schemas) != len(tools) else "wrong-schemas",
            at=RETURN,
            note=f"expected {len(tools)} whole schemas, in order",
        )


def expect_text(text, result):
    try:
        right = text == result if isinstance(result, str) else same(json.loads(text), result)
    except ValueError:
        right = False
    if not right:
        expected = result if isinstance(result, str) else json.dumps(result)
        fail(
            f"The tool returned {show(result)}, but the model would get {show(text)}.",
            mistake="result-changed",
            at=RETURN,
            note=f"expected {show(expected)}",
        )


def test_schemas():
    """schemas() lists the tools' schemas, in order."""
    shelf = Shelf()
    expect_schemas(shelf.registry, [shelf.weather, shelf.clock], "tools-shared")


def test_separate_registries():
    """A registry knows only the tools that it was given."""
    first, second = Shelf(), Shelf()
    expect_schemas(first.registry, [first.weather, first.clock], "tools-shared")
    expect_schemas(Registry([]), [], "tools-shared")
    expect_schemas(second.registry, [second.weather, second.clock], "tools-shared")


@pytest.mark.points(2)
def test_dispatch():
    """call runs the named tool once, with the arguments by name."""
    shelf = Shelf(token("sunny"))
    arguments = {"days": rng().randint(2, 9), "city": token("city")}
    shelf.call(shelf.weather.__name__, json.dumps(arguments))
    made = shelf.weather.calls
    if [call.kwargs for call in made] != [arguments] or shelf.clock.calls:
        fail(
            f"{shelf.weather.__name__} should be called once, with its arguments by name.",
            mistake="wrong-tool-call",
            at=made[-1] if made else RETURN,
            note=f"expected one call with **{show(arguments)}",
        )
    expect_text(shelf.call(shelf.clock.__name__, "{}"), shelf.time)


@pytest.mark.points(2)
def test_results_are_text():
    """A str result is returned as it is, and any other as JSON."""
    plain = f' {token("sunny")} "ร้อน"\n'
    for result in (plain, "", {"sky": token("clear"), "rain": False}, [1, "a"], 0, None, True):
        shelf = Shelf(result)
        expect_text(shelf.call(shelf.weather.__name__, '{"city": "Nan"}'), result)


def test_with_your_decorator():
    """A function with @tool works in a registry."""
    sample, city = Sample("city: str", "days: int = 1"), token("city")
    text = Registry([sample.tool]).call(sample.name, json.dumps({"city": city}))
    expect_text(returned(text, str, mistake="result-not-text"), {"city": city, "days": 1})
