"""What the Chat Completions API, and the `openai` package before it, accept as a request."""

import re
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

from dojo.grader.language import N_
from dojo.grader.standins.replies import Part
from dojo.grader.standins.showing import show

Message = dict[str, Any]

ROLES = ("system", "developer", "user", "assistant", "tool")
OPTIONS = frozenset(
    """audio extra_body extra_headers extra_query frequency_penalty function_call functions
    logit_bias logprobs max_completion_tokens max_tokens messages metadata modalities model
    moderation n parallel_tool_calls prediction presence_penalty prompt_cache_key
    prompt_cache_options prompt_cache_retention reasoning_effort response_format
    safety_identifier seed service_tier stop store stream stream_options temperature timeout
    tool_choice tools top_logprobs top_p user verbosity web_search_options""".split()  # noqa: SIM905
)
DEEPEST = 50
# The kinds of part that a message's content may have, beside text.
_OTHER_PARTS = {"user": ("image_url", "input_audio", "file"), "assistant": ("refusal",)}


class Refusal(NamedTuple):
    reason: str
    mistake: str = "bad-request"


class NotJson(Exception):
    pass


def as_json(value: Any, depth: int = 0) -> Any:
    """A copy of what the package would send for a value. It runs none of the student's code."""
    if depth > DEEPEST:
        raise NotJson(N_("a value that contains itself"))
    if value is None or type(value) in (str, bool, int, float):
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, dict | Part):
        pairs = dict.items(value) if isinstance(value, dict) else vars(value).items()
        return {
            as_json(key, depth + 1): as_json(item, depth + 1)
            for key, item in pairs
            if not _is_left_out(item)
        }
    for base in (list, tuple, deque):
        if isinstance(value, base):
            return [as_json(item, depth + 1) for item in base.__iter__(value)]  # type: ignore[arg-type]
    raise NotJson(show(value))


def _is_left_out(value: Any) -> bool:
    """`openai.omit` and `openai.NOT_GIVEN`, known by name because they may be the student's."""
    cls = type(value)
    return cls.__name__ in ("Omit", "NotGiven") and cls.__module__.partition(".")[0] == "openai"


def text_of(message: Message) -> str:
    """A message's content as one text, whether it was a string, a list of parts or None."""
    content = message.get("content")
    if isinstance(content, list) and all(isinstance(p, dict) and "type" in p for p in content):
        return "".join(part["text"] for part in content if _is_text_part(part))
    return "" if content is None else content if isinstance(content, str) else repr(content)


def call_faults(named: dict[str, Any]) -> Iterator[Refusal]:
    """Why the package would send nothing. A server may take more, which goes in `extra_body`."""
    for name in sorted(named.keys() - OPTIONS):
        yield Refusal(N_("create() has no parameter called {name}.").format(name=name))


def request_faults(body: dict[str, Any]) -> Iterator[Refusal]:
    """Why a request has no meaning at all. Only the first fault can be relied on."""
    for name in ("model", "messages"):
        if name not in body:
            yield Refusal(N_("create() needs {name}=...").format(name=name))
    if not isinstance(body["model"], str) or not body["model"]:
        yield Refusal(
            N_("model must be a model's name, not {value}.").format(value=show(body["model"]))
        )
    messages = body["messages"]
    if not isinstance(messages, list) or not messages:
        yield Refusal(
            N_("messages must be a list with at least one message, not {value}.").format(
                value=show(messages)
            )
        )
    roles = (*ROLES, "function") if body.get("functions") else ROLES
    for index, message in enumerate(messages):
        if not isinstance(message, dict) or message.get("role") not in roles:
            yield Refusal(
                N_(
                    'messages[{index}] must be a message whose "role" is "system", "user", '
                    '"assistant" or "tool", not {value}.'
                ).format(index=index, value=show(message))
            )
    yield from _tool_faults(body)


def _tool_faults(body: dict[str, Any]) -> Iterator[Refusal]:
    tools = body.get("tools")
    if tools is None:
        for option in ("tool_choice", "parallel_tool_calls"):
            if body.get(option) is not None:
                yield Refusal(N_("{name} is allowed only together with tools.").format(name=option))
        return
    if not isinstance(tools, list) or not tools:
        yield Refusal(
            N_("tools must be a list of at least one schema, or left out: {value}.").format(
                value=show(tools)
            )
        )
    for index, tool in enumerate(tools):
        if (name := name_of(tool)) and not re.fullmatch(r"[\w-]{1,64}", name, re.ASCII):
            yield Refusal(
                N_(
                    "the name of tools[{index}] is {value}. It may have only a-z, A-Z, 0-9, _ "
                    "and -, and at most 64 of them."
                ).format(index=index, value=show(name, 80))
            )
        if not name:
            yield Refusal(
                N_(
                    'tools[{index}] must be a schema, {{"type": "function", "function": '
                    '{{"name": ...}}}}, not {value}.'
                ).format(index=index, value=show(tool))
            )
    choice = body.get("tool_choice")
    if choice not in (None, "none", "auto", "required") and chosen_tools(choice) is None:
        yield Refusal(
            N_('tool_choice must be "none", "auto" or "required", not {value}.').format(
                value=show(choice)
            )
        )


def name_of(tool: Any) -> str:
    """Of a tool's schema, or of the choice of one tool. Empty for anything else."""
    name = (_inside(tool, "function") or _inside(tool, "custom")).get("name")
    return name if isinstance(name, str) else ""


def chosen_tools(choice: Any) -> set[str] | None:
    """The only tools that a `tool_choice` allows, if it names any."""
    allowed = _inside(choice, "allowed_tools")
    if allowed.get("mode") in ("auto", "required") and isinstance(allowed.get("tools"), list):
        return set(map(name_of, allowed["tools"]))
    return {name_of(choice)} if name_of(choice) else None


def history_faults(messages: list[Message]) -> Iterator[Refusal]:
    """Why the API would refuse these messages. Only the first fault can be relied on."""
    asked: list[str] = []
    waiting: list[str] = []
    for index, message in enumerate(messages):
        where = f"messages[{index}]"
        yield from _content_faults(where, message)
        if message["role"] != "tool":
            yield from _unanswered(waiting)
            yield from _tool_call_faults(where, message)
            asked = [call["id"] for call in message.get("tool_calls") or ()]
            waiting = list(asked)
            continue
        answers = message.get("tool_call_id")
        if not asked:
            yield Refusal(
                N_(
                    "{where} is a tool's result, but it does not follow an assistant message "
                    "with tool_calls."
                ).format(where=where),
                "missing-assistant-message",
            )
        if answers not in waiting:
            wanted = _one_of(waiting) if waiting else N_("no more results")
            reason = (
                N_("{where} has the tool_call_id {value}, and the API expects {wanted}.").format(
                    where=where, value=show(answers), wanted=wanted
                )
                if answers
                else N_("{where} has no tool_call_id, and the API expects {wanted}.").format(
                    where=where, wanted=wanted
                )
            )
            yield Refusal(reason, "missing-call-id")
        waiting.remove(answers)  # type: ignore[arg-type]
    yield from _unanswered(waiting)


def _one_of(ids: list[str]) -> str:
    *others, text = map(show, ids)
    for value in reversed(others):
        text = N_("{value} or {others}").format(value=value, others=text)
    return text


def _unanswered(waiting: list[str]) -> Iterator[Refusal]:
    if waiting:
        yield Refusal(
            N_(
                "an assistant message with tool_calls must be followed by a tool message "
                "for each call. There is none for {value}."
            ).format(value=", ".join(waiting[:4])),
            "unanswered-call",
        )


def _content_faults(where: str, message: Message) -> Iterator[Refusal]:
    content = message.get("content")
    if content is None and message["role"] == "assistant":
        if not any(map(message.get, ("tool_calls", "refusal", "function_call", "audio"))):
            yield Refusal(
                N_("{where} is an assistant message with neither content nor tool_calls.").format(
                    where=where
                ),
                "missing-assistant-message",
            )
    elif not isinstance(content, str) and not (
        isinstance(content, list)
        and content
        and all(_is_part(part, message["role"]) for part in content)
    ):
        yield Refusal(
            N_("the content of {where} must be a string, not {value}.").format(
                where=where, value=show(content)
            ),
            "content-not-text",
        )


def _tool_call_faults(where: str, message: Message) -> Iterator[Refusal]:
    calls = message.get("tool_calls")
    if calls is None:
        return
    if not isinstance(calls, list) or not calls or message["role"] != "assistant":
        yield Refusal(
            N_(
                '{where} has "tool_calls": {value}. Only an assistant message with at '
                "least one call may have that key."
            ).format(where=where, value=show(calls))
        )
    for call in calls:
        given = _inside(call, "function").get("arguments", _inside(call, "custom").get("input"))
        parts = (call.get("id"), given) if name_of(call) else (None,)
        if not all(isinstance(part, str) for part in parts):
            yield Refusal(
                N_(
                    'each call in {where} needs "id", "type": "function" and "function", '
                    'which holds "name" and "arguments" as strings. One is {value}.'
                ).format(where=where, value=show(call))
            )


def _inside(value: Any, kind: str) -> dict[str, Any]:
    """The details in {"type": kind, kind: details}."""
    typed = isinstance(value, dict) and value.get("type") == kind
    return value[kind] if typed and isinstance(value.get(kind), dict) else {}


def _is_part(part: Any, role: str) -> bool:
    kind = part.get("type") if isinstance(part, dict) else None
    if kind in _OTHER_PARTS.get(role, ()):
        return isinstance(part.get(kind), str if kind == "refusal" else dict)
    return _is_text_part(part)


def _is_text_part(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") == "text" and type(part.get("text")) is str
