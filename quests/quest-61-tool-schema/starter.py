def tool(function):
    """Give the function a `schema` attribute, and return the function.

    {"type": "function",
     "function": {"name": its name,
                  "description": its whole docstring, or "",
                  "parameters": {"type": "object",
                                 "properties": {"city": {"type": "string"}, ...},
                                 "required": [the parameters with no default]}}}

    str or no hint: "string"   int: "integer"   float: "number"   bool: "boolean"
    list[int]: {"type": "array", "items": {"type": "integer"}}, and so on.
    """
    raise NotImplementedError("Write tool in problem.py")


class Registry:
    def __init__(self, tools):
        """Keep a list of functions that each have a `schema`."""
        raise NotImplementedError("Write Registry in problem.py")

    def schemas(self):
        """Return a list of the tools' schemas, in order."""
        raise NotImplementedError("Write Registry.schemas in problem.py")

    def call(self, name, arguments):
        """Run a tool with `arguments`, which is JSON text, and return text.

        1. Return a str result as it is, and any other through json.dumps.
        2. Never raise. On any failure, return text that starts with "Error".
        3. For an unknown tool, give its name and the names that exist.
        4. For an exception from the tool, give the exception's message.
        """
        raise NotImplementedError("Write Registry.call in problem.py")
