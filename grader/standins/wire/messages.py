"""Anthropic's Messages API."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any, ClassVar

from dojo.grader.language import N_
from dojo.grader.standins.conversation import Reply, Request, Use
from dojo.grader.standins.protocol import Message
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
    require_offered,
)

_STOP_REASONS = {
    "stop": "end_turn",
    "tool_calls": "tool_use",
    "length": "max_tokens",
    "content_filter": "refusal",
}
_ERRORS = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}
_LEAST_THINKING = 1024
_CHOICES = {"auto": "auto", "any": "required", "none": "none"}
# For each kind of block, the field that is streamed, its delta, and the delta's field.
_DELTAS = {
    "text": ("text", "text_delta", "text"),
    "thinking": ("thinking", "thinking_delta", "thinking"),
    "tool_use": ("input", "input_json_delta", "partial_json"),
}


class Messages(Api):
    name = "messages"
    path = "/messages"
    wording: ClassVar = {
        "unanswered-call": N_(
            "each tool_use block needs a tool_result block, at the start of the next message."
        ),
        "missing-call-id": N_(
            "each tool_result block needs the id of its own tool_use block, from the "
            "message before it."
        ),
        "missing-assistant-message": N_(
            "a tool_result block must follow the assistant message that has its tool_use block."
        ),
        "content-not-text": N_("content must be a string or a list of blocks."),
        "reasoning-dropped": N_(
            "an assistant message with tool_use blocks must come back with its thinking block."
        ),
    }

    def read(self, sent: Json) -> Json:
        if field(sent, "max_tokens", int) < 0:
            raise Refused(N_("max_tokens cannot be negative."))
        thinking = optional(sent, "thinking", dict)
        if thinking.get("type") == "enabled" and (
            field(thinking, "budget_tokens", int, "thinking") < _LEAST_THINKING
        ):
            raise Refused(
                N_("thinking.budget_tokens must be at least {limit}.").format(limit=_LEAST_THINKING)
            )
        messages = []
        if system := sent.get("system"):
            messages.append({"role": "system", "content": _content(system, "system", content_of)})
        if not (listed := objects(field(sent, "messages", list), "messages")):
            raise Refused(N_("messages must have at least one message."))
        for where, message in listed:
            role, content = field(message, "role", str, where), message.get("content")
            if role not in ("user", "assistant", "system"):
                raise Refused(
                    N_('{where}.role must be "user" or "assistant", not {value}.').format(
                        where=where, value=show(role)
                    )
                )
            if role == "system" and message is listed[0][1]:
                raise Refused(
                    N_('{where} has the role "system". Pass that text as system=...').format(
                        where=where
                    )
                )
            if not content and not (role == "assistant" and message is listed[-1][1]):
                raise Refused(N_("{where} has no content.").format(where=where))
            if not isinstance(content, list):
                messages.append({"role": role, "content": content})
            elif role == "assistant":
                messages.append(_assistant(objects(content, f"{where}.content")))
            else:
                messages += _results_and_words(role, objects(content, f"{where}.content"))
        form = optional(sent, "output_config", dict).get("format") or sent.get("output_format")
        schema = form and field(expect(form, dict, "format"), "schema", dict, "format")
        return present(
            model=field(sent, "model", str),
            messages=_joined(messages),
            stop=sent.get("stop_sequences"),
            **{name: sent.get(name) for name in ("max_tokens", "stream", "temperature", "top_p")},
            **_tools(sent),
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "output", "schema": schema},
            }
            if form
            else None,
        )

    def whole(self, request: Request) -> Json:
        reply = request.reply
        read, written = reply.usage if isinstance(reply.usage, tuple) else (0, 0)
        stop_reason = _STOP_REASONS.get(reply.finish_reason, reply.finish_reason)
        details = {"type": "refusal", "category": None, "explanation": reply.refusal}
        return {
            "id": f"msg_{request.number}",
            "type": "message",
            "role": "assistant",
            "model": request.model,
            "content": list(_blocks(reply)),
            "stop_reason": "refusal" if reply.refusal else stop_reason,
            "stop_details": details if reply.refusal else None,
            "stop_sequence": None,
            "usage": {"input_tokens": read, "output_tokens": written},
        }

    def events(self, request: Request) -> Iterator[Event]:
        whole = self.whole(request)
        ending = {name: whole[name] for name in ("stop_reason", "stop_details", "stop_sequence")}
        usage = whole["usage"]
        begun: Json = dict.fromkeys(ending) | {"content": [], "usage": usage | {"output_tokens": 0}}
        yield Event({"type": "message_start", "message": whole | begun})
        yield Event({"type": "ping"})
        for index, block in enumerate(whole["content"]):
            yield from _block_events(index, block)
        written = {"output_tokens": usage["output_tokens"]}
        yield Event({"type": "message_delta", "delta": ending, "usage": written})
        yield Event({"type": "message_stop"})

    def error(self, error: HttpError) -> Json:
        usual = "api_error" if error.status >= 500 else "invalid_request_error"
        kind = _ERRORS.get(error.status, usual)
        return {"type": "error", "error": {"type": kind, "message": error.text}}


def _tools(sent: Json) -> Json:
    tools = [
        function_tool(field(tool, "name", str, at), tool, field(tool, "input_schema", dict, at))
        for at, tool in objects(optional(sent, "tools", list), "tools")
        if _is_own_tool(at, tool)
    ]
    choice = optional(sent, "tool_choice", dict)
    kind = field(choice, "type", str, "tool_choice") if choice else None
    chosen: Any = _CHOICES.get(kind or "")
    if kind == "tool":
        chosen = function_tool(field(choice, "name", str, "tool_choice"), {}, None)
        require_offered(choice["name"], [tool.get("name") for tool in sent.get("tools") or ()])
    elif kind is not None and not chosen:
        raise Refused(
            N_('tool_choice.type must be "auto", "any", "tool" or "none", not {value}.').format(
                value=show(kind)
            )
        )
    parallel = False if choice.get("disable_parallel_tool_use") else None
    return {"tools": tools, "tool_choice": chosen, "parallel_tool_calls": parallel} if tools else {}


def _is_own_tool(where: str, tool: Json) -> bool:
    """The others are Anthropic's, such as web search, and the scripted model never calls them."""
    kind = optional(tool, "type", str, where)
    if kind == "function":
        raise Refused(
            N_('{where} is in OpenAI\'s form. It needs "name" and "input_schema".').format(
                where=where
            )
        )
    return kind in ("", "custom")


def _content(content: Any, where: str, join: Any) -> Any:
    if not isinstance(content, list):
        return content
    return join([_part(at, block) for at, block in objects(content, where)])


def _part(where: str, block: Json) -> Json:
    kind = field(block, "type", str, where)
    if kind == "text":
        return text_part(field(block, "text", str, where))
    if kind == "image":
        source = field(block, "source", dict, where)
        url, media, data = (optional(source, n, str, where) for n in ("url", "media_type", "data"))
        return {"type": "image_url", "image_url": {"url": url or f"data:{media};base64,{data}"}}
    if kind in ("image_url", "tool_use", "thinking"):
        raise Refused(
            N_("{where} is a block of the type {value}, which cannot stand there.").format(
                where=where, value=show(kind)
            )
        )
    return {"type": "file", "file": block}


def _assistant(blocks: list[tuple[str, Json]]) -> Message:
    texts, uses, reasoning = [], [], []
    for where, block in blocks:
        kind = field(block, "type", str, where)
        if kind == "text":
            texts.append(field(block, "text", str, where))
        elif kind == "tool_use":
            arguments = json.dumps(field(block, "input", dict, where), ensure_ascii=False)
            name, id = (field(block, key, str, where) for key in ("name", "id"))
            uses.append(Use(name, arguments, id))
        elif kind == "thinking":
            reasoning.append(field(block, "thinking", str, where))
            if field(block, "signature", str, where) != _signature(reasoning[-1]):
                raise Refused(
                    N_("{where} is a thinking block that was changed.").format(where=where),
                    "reasoning-dropped",
                )
        elif kind == "tool_result":
            raise Refused(
                N_("{where} is a tool_result block, which belongs in a user message.").format(
                    where=where
                )
            )
    content = "".join(texts) if texts or not uses else None
    return Reply(content, uses, reasoning="".join(reasoning)).message()


def _results_and_words(role: str, blocks: list[tuple[str, Json]]) -> list[Message]:
    messages: list[Message] = []
    for where, block in blocks:
        if block.get("type") == "tool_result":
            content = _content(block.get("content", ""), f"{where}.content", result_of)
            id = block.get("tool_use_id")
            messages.append({"role": "tool", "tool_call_id": id, "content": content})
            continue
        if not messages or messages[-1]["role"] != role:
            messages.append({"role": role, "content": []})
        messages[-1]["content"].append(_part(where, block))
    return [m | {"content": content_of(m["content"])} if m["role"] == role else m for m in messages]


def _joined(messages: list[Message]) -> list[Message]:
    """Assistant messages in a row are one turn, so a call's result may follow the last of them."""
    joined: list[Message] = []
    for message in messages:
        if message["role"] == "assistant" and joined and "tool_calls" in joined[-1]:
            joined[-1]["tool_calls"] += message.pop("tool_calls", [])
            if message["content"] is not None:
                joined.insert(-1, message)
        else:
            joined.append(message)
    return joined


def _signature(thinking: str) -> str:
    return hashlib.sha256(thinking.encode(errors="replace")).hexdigest()


def _blocks(reply: Reply) -> Iterator[Json]:
    if thinking := reply.reasoning:
        yield {"type": "thinking", "thinking": thinking, "signature": _signature(thinking)}
    if reply.content:
        yield text_part(reply.content)
    for name, arguments, id in reply.uses:
        yield {"type": "tool_use", "id": id, "name": name, "input": _input(arguments)}


def _input(arguments: str) -> Json:
    """This API always gives an object, so it has no way to send bad JSON."""
    try:
        value = json.loads(arguments)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def _block_events(index: int, block: Json) -> Iterator[Event]:
    name, kind, key = _DELTAS[block["type"]]
    value, is_thought = block[name], "signature" in block
    empty = block | {name: type(value)()} | ({"signature": ""} if is_thought else {})
    yield Event({"type": "content_block_start", "index": index, "content_block": empty})
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    deltas = [{"type": kind, key: piece} for piece in pieces(text)]
    if is_thought:
        deltas.append({"type": "signature_delta", "signature": block["signature"]})
    for delta in deltas:
        yield Event({"type": "content_block_delta", "index": index, "delta": delta}, not is_thought)
    yield Event({"type": "content_block_stop", "index": index})
