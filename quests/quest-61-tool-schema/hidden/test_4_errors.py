import pytest
from dispatch import Shelf
from samples import word

from dojo.grader.standins import token

pytestmark = pytest.mark.category("errors")


class Outage(Exception):
    pass


@pytest.mark.points(2)
def test_unknown_tool():
    """An unknown tool gives an error with its name, and the names that exist."""
    shelf, name = Shelf(), word("forecast")
    existing = shelf.weather.__name__, shelf.clock.__name__
    shelf.error(name, "{}", "unknown-tool-crashes", name, *existing)


def test_invalid_json():
    """Arguments that are not valid JSON give an error."""
    shelf = Shelf()
    for arguments in ('{"city": "Nan', "{'city': 'Nan'}", "city=Nan"):
        shelf.error(shelf.weather.__name__, arguments, "bad-arguments-crash")
    shelf.error(shelf.clock.__name__, "{", "bad-arguments-crash")


def test_arguments_that_do_not_fit():
    """Arguments that are missing, unknown or not an object give an error."""
    shelf = Shelf()
    for arguments in ("{}", '{"city": "Nan", "month": 3}', '["Nan"]', '"Nan"', "null"):
        shelf.error(shelf.weather.__name__, arguments, "bad-arguments-crash")


@pytest.mark.points(2)
def test_tool_raises():
    """An exception from the tool gives an error with its message."""
    for kind in (ValueError, Outage, KeyError, TypeError, OSError):
        message = token("failure")
        shelf = Shelf(kind(message))
        shelf.error(shelf.weather.__name__, '{"city": "Nan"}', "tool-error-escapes", message)


def test_result_that_is_not_json():
    """A result that json.dumps cannot write gives an error."""
    shelf = Shelf({token("sunny"), token("windy")})
    shelf.error(shelf.weather.__name__, '{"city": "Nan"}', "unwritable-result-crashes")
