import pytest
from samples import Sample, word

from dojo.grader.standins import RETURN, fail, same, show, token

pytestmark = pytest.mark.category("description")


def test_function_still_works():
    """A function with @tool works as it did before."""
    first, second, value = word("city"), word("days"), token("value")
    sample = Sample(f"{first}: str", f"{second}: int = 3")
    sample.part("function")
    for args, named in (((value,), {}), ((), {first: value})):
        result = sample.tool(*args, **named)
        if not same(result, {first: value, second: 3}):
            fail(
                f"With @tool, the function returned {show(result)} instead of its own result.",
                mistake="function-not-returned",
                at=RETURN,
            )


def test_shape():
    """The schema has the shape that the API asks for, even with no parameters."""
    sample = Sample()
    sample.expect(["type"], "function", "schema-shape")
    for key, expected in (("type", "object"), ("properties", {}), ("required", [])):
        sample.expect(["function", "parameters", key], expected, "schema-shape")


def test_name():
    """Each tool's schema has its own function's name."""
    for sample in [Sample(), Sample()]:
        sample.expect(["function", "name"], sample.name, "wrong-name")


@pytest.mark.points(2)
def test_description():
    """The description is the whole docstring, without its indentation."""
    line, warning = token("Finds"), token("Never")
    for doc, expected in (
        (line, line),
        (f"{line}\n\n    {warning}\n    ", f"{line}\n\n{warning}"),
    ):
        Sample(doc=doc).expect(["function", "description"], expected, "description-lost")


def test_no_docstring():
    """With no docstring, the description is empty text."""
    try:
        sample = Sample(doc=None)
    except AttributeError as error:
        if "NoneType" not in str(error):
            raise
        fail("tool crashed on a function with no docstring.", mistake="no-docstring", at=RETURN)
    sample.expect(["function", "description"], "", "no-docstring")
