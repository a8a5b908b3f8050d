from problem import Registry, tool


def make_tool():
    def divide(top: float, bottom: int = 2):
        """Divide one number by another."""
        return top / bottom

    return tool(divide)


def expect(what, actual, expected):
    assert actual == expected, f"{what} should be {expected!r}, but it is {actual!r}."


def test_name_and_description():
    """The schema has the function's name and docstring."""
    about = make_tool().schema["function"]
    expect('"name"', about["name"], "divide")
    expect('"description"', about["description"], "Divide one number by another.")


def test_parameters():
    """The schema has each parameter's type, and says which are required."""
    parameters = make_tool().schema["function"]["parameters"]
    types = {name: about["type"] for name, about in parameters["properties"].items()}
    expect("The types", types, {"top": "number", "bottom": "integer"})
    expect('"required"', parameters["required"], ["top"])


def test_call():
    """The registry runs a tool by its name, and returns text."""
    expect("The result", Registry([make_tool()]).call("divide", '{"top": 7}'), "3.5")


def test_errors():
    """The registry returns each failure as text that starts with "Error"."""
    registry = Registry([make_tool()])
    for name, arguments in [("add", "{}"), ("divide", "{"), ("divide", '{"top": 1, "bottom": 0}')]:
        result = registry.call(name, arguments)
        assert str(result).startswith("Error"), f"{name} with {arguments} gave {result!r}."
