"""Tools, and a registry of them, in the shapes that the agent track uses."""

import inspect
import json
from collections.abc import Callable
from typing import Any

from dojo.grader.boundary.offers import StandIn
from dojo.grader.language import N_
from dojo.grader.standins.failures import NOTHING, CheckFailed
from dojo.grader.standins.recorder import Recorder, Scripted
from dojo.grader.standins.stage import Call, current

_JSON_TYPES = {int: "integer", float: "number", bool: "boolean", list: "array", dict: "object"}


class Tool(Recorder):
    """A recorded function with a `schema`, made from its signature and docstring."""

    offers = ("schema",)

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        super().__init__(function, **options)
        parameters = inspect.signature(function).parameters.values()
        self.schema = {
            "type": "function",
            "function": {
                "name": self.__name__,
                "description": inspect.getdoc(function) or "",
                "parameters": {
                    "type": "object",
                    "properties": {
                        each.name: {"type": _JSON_TYPES.get(each.annotation, "string")}
                        for each in parameters
                    },
                    "required": [each.name for each in parameters if each.default is each.empty],
                },
            },
        }


class Registry(StandIn):
    """`schemas()` for the model, and `call(name, arguments)`, which gives a failure as text.

    With `catch=False`, for tools that are the student's work, only the model's own errors become
    text, and what a tool raises reaches the caller.
    """

    offers = ("schemas", "call")
    offers_are_fixed = True
    __name__ = "registry"

    def __init__(self, *tools: Tool, catch: bool = True) -> None:
        self._catch = catch
        self.tools = {tool.__name__: tool for tool in tools}

    def schemas(self) -> list[dict[str, Any]]:
        # A copy, since what the student's code changes in a list is changed here too.
        return [json.loads(json.dumps(tool.schema)) for tool in self.tools.values()]

    def call(self, name: str, arguments: str) -> str:
        calls = current().calls
        before, fits = len(calls), False
        try:
            if name not in self.tools:
                raise LookupError(f"there is no tool {name}. Use {', '.join(self.tools)}.")
            named = json.loads(arguments or "{}")
            if not self._catch:
                inspect.signature(self.tools[name]).bind(**named)
                fits = True
            result = self.tools[name](**named)
        except AssertionError:
            raise
        except Exception as error:
            if fits:
                raise
            text = f"Error: {error}"
            if len(calls) == before:
                # No tool ran, so the trace would have nothing to show for this result.
                Scripted(text, name="registry.call")(name, arguments)
                if not isinstance(name, str) or not isinstance(arguments, str | bytes):
                    _note_misuse(calls[-1])
            return text
        return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)


def _note_misuse(call: Call) -> None:
    stage, message = current(), N_("registry.call takes two texts, so the tool did not run.")
    note = N_("expected the tool's name, and its arguments as JSON text")
    stage.misuse = stage.misuse or CheckFailed(message, "arguments-not-text", call, NOTHING, note)
