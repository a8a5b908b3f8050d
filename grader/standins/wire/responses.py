"""OpenAI's Responses API, which can keep a conversation on the server."""

from collections.abc import Iterator
from typing import Any, ClassVar

from dojo.grader.language import N_
from dojo.grader.standins.conversation import Reply, Request, Use
from dojo.grader.standins.protocol import Message, name_of
from dojo.grader.standins.showing import show
from dojo.grader.standins.troubles import HttpError
from dojo.grader.standins.wire.api import (
    Api,
    Event,
    content_of,
    function_tool,
    pieces,
    present,
    result_of,
    text_part,
)
from dojo.grader.standins.wire.reading import (
    Json,
    Refused,
    expect,
    field,
    objects,
    optional,
    require_bounds,
    require_offered,
)

_ROLES = ("user", "assistant", "system", "developer")
_INCOMPLETE = {"length": "max_output_tokens", "content_filter": "content_filter"}
_SAME_OPTIONS = ("stream", "temperature", "top_p")
# For each kind of part, the name of its events and the field that has its text.
_PARTS = {
    "output_text": ("output_text", "text"),
    "refusal": ("refusal", "refusal"),
    "summary_text": ("reasoning_summary_text", "text"),
}


class Responses(Api):
    name = "responses"
    path = "/responses"
    wording: ClassVar = {
        "unanswered-call": N_(
            "each function_call item needs a function_call_output item with its call_id."
        ),
        "missing-call-id": N_(
            "each function_call_output item needs the call_id of a function_call that "
            "has no output yet."
        ),
        "missing-assistant-message": N_(
            "a function_call_output item needs its function_call item earlier in the "
            "input. Add response.output to the input, or pass previous_response_id."
        ),
        "content-not-text": N_("content and output must each be a string or a list of parts."),
        "reasoning-dropped": N_(
            "a function_call item must come back with the reasoning item that came before it."
        ),
    }

    def __init__(self) -> None:
        self._conversations: dict[str, list[Json]] = {}  # by the id of the last response
        self._items: dict[str, Json] = {}  # all that the model has written, by id

    def read(self, sent: Json) -> Json:
        messages = self._messages(self._input(sent))
        if instructions := optional(sent, "instructions", str):
            messages.insert(0, {"role": "system", "content": instructions})
        if not messages:
            raise Refused(N_("input must be a string, or a list with at least one message."))
        return present(
            model=field(sent, "model", str),
            messages=messages,
            max_completion_tokens=sent.get("max_output_tokens"),
            reasoning_effort=optional(sent, "reasoning", dict).get("effort"),
            response_format=_format(optional(optional(sent, "text", dict), "format", dict, "text")),
            **{name: sent.get(name) for name in _SAME_OPTIONS},
            **_tools(sent),
        )

    def whole(self, request: Request) -> Json:
        reply, sent, id = request.reply, request.sent, f"resp_{request.number}"
        reason = _INCOMPLETE.get(reply.finish_reason)
        status = "incomplete" if reason else "completed"
        output = list(_output(reply, request.number, status))
        self._items |= {item["id"]: item for item in output}
        if sent.get("store") is not False:
            self._conversations[id] = self._input(sent) + output
        return {
            "id": id,
            "object": "response",
            "created_at": 0,
            "model": request.model,
            "status": status,
            "error": None,
            "incomplete_details": {"reason": reason} if reason else None,
            "output": output,
            "instructions": sent.get("instructions"),
            "previous_response_id": sent.get("previous_response_id"),
            "parallel_tool_calls": sent.get("parallel_tool_calls") is not False,
            "text": sent.get("text") or {"format": {"type": "text"}},
            "tool_choice": sent.get("tool_choice") or "auto",
            "tools": sent.get("tools") or [],
            "usage": _usage(*reply.usage) if isinstance(reply.usage, tuple) else None,
        }

    def events(self, request: Request) -> Iterator[Event]:
        for number, (name, fields) in enumerate(_steps(self.whole(request))):
            data = {"type": f"response.{name}", "sequence_number": number, **fields}
            yield Event(data, name.endswith(".delta") and not name.startswith("reasoning"))

    def error_event(self, error: HttpError, position: int) -> Json:
        details = {"code": "server_error", "message": error.text, "param": None}
        return {"type": "error", "sequence_number": position, **details}

    def _input(self, sent: Json) -> list[Json]:
        """Every item of the conversation, with those that the request only refers to."""
        if sent.get("conversation"):
            raise Refused(
                N_("this model keeps no conversations. Pass previous_response_id instead.")
            )
        previous = optional(sent, "previous_response_id", str)
        if previous and previous not in self._conversations:
            raise Refused(N_("no stored response has the id {value}.").format(value=show(previous)))
        if "messages" in sent:
            raise Refused(N_('the Responses API takes "input", not "messages".'))
        given = sent.get("input")
        listed = [{"role": "user", "content": given}] if isinstance(given, str) else given
        items = list(self._conversations.get(previous, ()))
        referred = set()
        for where, item in objects(expect(listed or [], list, "input"), "input"):
            if item.get("type") == "item_reference" or item.keys() == {"id"}:
                # Once each, or a short request could stand for a huge one.
                if (id := field(item, "id", str, where)) not in self._items or id in referred:
                    raise Refused(
                        N_("{where} refers to {value}, which is unknown or repeated.").format(
                            where=where, value=show(id)
                        )
                    )
                referred.add(id)
                item = self._items[id]
            items.append(item)
        require_bounds(items)
        return items

    def _messages(self, items: list[Json]) -> list[Message]:
        groups: list[list[Message]] = []  # a message, and then the results of its calls
        waiting: dict[str, list[Message]] = {}
        thoughts = self._thoughts()
        turn: Message | None = None  # the assistant's, while items are still being added to it
        for where, item in objects(items, "input"):
            kind = optional(item, "type", str, where) or "message"
            if kind == "function_call_output":
                id, turn = optional(item, "call_id", str, where), None
                content = _content(item.get("output"), f"{where}.output", result_of)
                result = {"role": "tool", "tool_call_id": id, "content": content}
                if id in waiting:
                    waiting.pop(id).append(result)
                else:
                    groups.append([result])
            elif kind == "message" and (role := _role(item, where)) != "assistant":
                content, turn = _content(item.get("content"), f"{where}.content", content_of), None
                groups.append([{"role": role, "content": content}])
            elif kind in ("message", "function_call", "reasoning"):
                if turn is None or (kind != "function_call" and turn["content"]):
                    groups.append([turn := {"role": "assistant", "content": ""}])
                if kind == "message":
                    turn["content"] = _content(item.get("content"), f"{where}.content", content_of)
                elif kind == "reasoning":
                    keys = [optional(item, n, str, where) for n in ("id", "encrypted_content")]
                    if thought := thoughts.pop(keys[0] or keys[1].removeprefix("sealed-"), ""):
                        turn["reasoning_content"] = thought
                else:
                    parts = (field(item, n, str, where) for n in ("name", "arguments", "call_id"))
                    use = Use(*parts)
                    turn.setdefault("tool_calls", []).append(use.call())
                    turn["content"] = turn["content"] or None
                    waiting[use.id] = groups[-1]
            elif kind == "function":
                raise Refused(
                    N_('{where} has the type "function". A call is a "function_call".').format(
                        where=where
                    )
                )
        return [message for group in groups for message in group]

    def _thoughts(self) -> dict[str, str]:
        items = self._items.items()
        return {id: item["summary"][0]["text"] for id, item in items if "summary" in item}


def _role(item: Json, where: str) -> str:
    if (role := field(item, "role", str, where)) not in _ROLES:
        raise Refused(
            N_(
                '{where}.role must be "system", "developer", "user" or "assistant", not '
                '{value}. A tool\'s result is an item of the type "function_call_output".'
            ).format(where=where, value=show(role))
        )
    if item.get("tool_calls"):
        raise Refused(
            N_('{where} has "tool_calls". Here each call is a "function_call" item.').format(
                where=where
            )
        )
    return role


def _content(content: Any, where: str, join: Any) -> Any:
    if not isinstance(content, list):
        return content
    return join([_part(at, part) for at, part in objects(content, where)])


def _part(where: str, part: Json) -> Json:
    kind = field(part, "type", str, where)
    if kind in ("input_text", "output_text"):
        return text_part(field(part, "text", str, where))
    if kind == "refusal":
        return {"type": "refusal", "refusal": field(part, "refusal", str, where)}
    if kind == "input_image":
        url = optional(part, "image_url", str, where) or field(part, "file_id", str, where)
        return {"type": "image_url", "image_url": present(url=url, detail=part.get("detail"))}
    if kind == "input_file":
        return {"type": "file", "file": {name: part[name] for name in part if name != "type"}}
    if kind == "input_audio":
        return part
    raise Refused(
        N_(
            '{where}.type must be "input_text", "input_image", "input_file" or '
            '"output_text", not {value}.'
        ).format(where=where, value=show(kind))
    )


def _format(form: Json) -> Json | None:
    if form.get("type") == "json_schema":
        field(form, "schema", dict, "text.format")
        described = {name: form[name] for name in form if name != "type"}
        return {"type": "json_schema", "json_schema": described}
    return form if form.get("type") == "json_object" else None


def _tools(sent: Json) -> Json:
    """Only functions. The scripted model never calls OpenAI's own tools, such as web search."""
    tools = _functions(optional(sent, "tools", list), "tools")
    choice = sent.get("tool_choice")
    if isinstance(choice, dict) and choice.get("type") == "allowed_tools":
        allowed = _functions(field(choice, "tools", list, "tool_choice"), "tool_choice.tools")
        choice = {
            "type": "allowed_tools",
            "allowed_tools": {"mode": choice.get("mode"), "tools": allowed},
        }
    elif isinstance(choice, dict):
        choice = next(iter(_functions([choice], "tool_choice")), None)
        require_offered(name_of(choice), list(map(name_of, tools)))
    parallel = sent.get("parallel_tool_calls")
    return {"tools": tools, "tool_choice": choice, "parallel_tool_calls": parallel} if tools else {}


def _functions(tools: list[Any], where: str) -> list[Json]:
    return [
        function_tool(field(tool, "name", str, at), tool, tool.get("parameters"))
        for at, tool in objects(tools, where)
        if field(tool, "type", str, at) == "function"
    ]


def _usage(read: int, written: int) -> Json:
    return {
        "input_tokens": read,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": written,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": read + written,
    }


def _output(reply: Reply, number: int, status: str) -> Iterator[Json]:
    if reply.reasoning:
        id, summary = f"rs_{number}", [{"type": "summary_text", "text": reply.reasoning}]
        yield {
            "type": "reasoning",
            "id": id,
            "summary": summary,
            "encrypted_content": f"sealed-{id}",
        }
    parts: list[Json] = []
    if reply.content is not None:
        parts.append(
            {"type": "output_text", "text": reply.content, "annotations": [], "logprobs": []}
        )
    if reply.refusal:
        parts.append({"type": "refusal", "refusal": reply.refusal})
    if parts:
        message = {"type": "message", "id": f"msg_{number}", "role": "assistant"}
        yield message | {"status": status, "content": parts}
    for index, (name, arguments, id) in enumerate(reply.uses):
        call = {"type": "function_call", "id": f"fc_{number}_{index}", "call_id": id}
        yield call | {"name": name, "arguments": arguments, "status": status}


def _steps(whole: Json) -> Iterator[tuple[str, Json]]:
    """Each event's name and fields."""
    begun: Json = {"status": "in_progress", "output": [], "usage": None, "incomplete_details": None}
    yield "created", {"response": whole | begun}
    yield "in_progress", {"response": whole | begun}
    for index, item in enumerate(whole["output"]):
        filled = next(name for name in ("arguments", "summary", "content") if name in item)
        empty = item | {filled: type(item[filled])(), "status": "in_progress"}
        yield "output_item.added", {"output_index": index, "item": empty}
        place = {"item_id": item["id"], "output_index": index}
        if filled == "arguments":
            yield from _text_steps("function_call_arguments", place, filled, item[filled])
        else:
            yield from _part_steps(place, filled, item[filled])
        yield "output_item.done", {"output_index": index, "item": item}
    yield whole["status"], {"response": whole}


def _part_steps(item: Json, filled: str, parts: list[Json]) -> Iterator[tuple[str, Json]]:
    around = "content_part" if filled == "content" else "reasoning_summary_part"
    for index, part in enumerate(parts):
        name, key = _PARTS[part["type"]]
        place = item | {f"{filled}_index": index}
        yield f"{around}.added", place | {"part": part | {key: ""}}
        yield from _text_steps(name, place | present(logprobs=part.get("logprobs")), key, part[key])
        yield f"{around}.done", place | {"part": part}


def _text_steps(name: str, place: Json, key: str, text: str) -> Iterator[tuple[str, Json]]:
    for piece in pieces(text):
        yield f"{name}.delta", place | {"delta": piece}
    yield f"{name}.done", place | {key: text}
