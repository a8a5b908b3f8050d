"""What a model is sent and what it replies, and how a trace words each of them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from dojo.grader.language import N_
from dojo.grader.standins.protocol import Message, Refusal, chosen_tools, name_of, text_of
from dojo.grader.standins.showing import show
from dojo.grader.standins.stage import Call
from dojo.grader.standins.troubles import Break, Trouble

_MOST_SHOWN = 3


class Use(NamedTuple):
    """A call of a tool by the model. `arguments` is text, as it is on the wire, and may be bad."""

    name: str
    arguments: str
    id: str = ""  # drawn afresh each time that the model makes the call

    def call(self) -> dict[str, Any]:
        """As it stands in a message."""
        function = {"name": self.name, "arguments": self.arguments}
        return {"id": self.id, "type": "function", "function": function}


def use(name: str, /, **arguments: Any) -> Use:
    return Use(name, json.dumps(arguments, ensure_ascii=False))


class Reply(NamedTuple):
    content: str | None = None
    uses: Sequence[Use] = ()
    finish_reason: str = ""  # by default, "tool_calls" or "stop"
    # Prompt and completion tokens. None is a server that reports no usage.
    usage: tuple[int, int] | Literal["counted"] | None = "counted"
    received: dict[str, Any] | None = None  # a real model's whole response, to pass on as it is
    refusal: str | None = None
    # Beside calls, each of these must come back in later requests.
    reasoning: str = ""
    signature: str = ""  # Gemini's thought_signature, which only Chat Completions has
    trouble: Trouble | None = None
    # For a stream of Chat Completions.
    interleaved: bool = False  # the pieces of its calls take turns
    empty_chunk: bool = False  # it begins with a chunk that has no choices
    one_chunk: bool = False  # one chunk has its text, its calls, its finish_reason and its usage

    def message(self) -> Message:
        """As it stands in a later request."""
        message: Message = {"role": "assistant", "content": self.content}
        if self.refusal:
            message["refusal"] = self.refusal
        if self.reasoning:
            message["reasoning_content"] = self.reasoning
        if self.uses:
            message["tool_calls"] = calls = [each.call() for each in self.uses]
            if self.signature:
                calls[0]["extra_content"] = {"google": {"thought_signature": self.signature}}
        return message


@dataclass
class Arrival:
    """A request as it came, before the model has accepted it."""

    is_served: bool = False  # whether it came as HTTP, and not through `client`
    api: str = "chat"
    headers: dict[str, str] = field(default_factory=dict)
    waited: float = 0
    wording: dict[str, str] = field(default_factory=dict)  # of a faulty history, by mistake
    sent: dict[str, Any] = field(default_factory=dict)
    body: dict[str, Any] = field(default_factory=dict)  # the same, for Chat Completions
    refusal: Refusal | None = None


@dataclass
class Stream:
    """How far a streamed reply has been read. A piece is sent only when the client asks for it."""

    pieces: int  # of text, and of the arguments of calls
    sent: int = 0
    # The calls of stand-ins between its first piece and its last. Code that buffers makes none.
    calls: list[Call] = field(default_factory=list)


class Request:
    """One request, as plain data that later changes do not reach, in one shape for every API."""

    def __init__(
        self, number: int, body: dict[str, Any], call: Call, arrival: Arrival | None = None
    ) -> None:
        arrival = arrival or Arrival(sent=body)
        self.number = number  # from 1
        self.body = body  # as Chat Completions has it
        self.is_served = arrival.is_served
        self.api = arrival.api
        self.sent = arrival.sent  # as that API has it
        self.headers = arrival.headers  # by their names in lower case
        self.waited = arrival.waited  # seconds since the request before, with the skipped waits
        self.stream: Stream | None = None
        self.call = call  # for fail(at=...)
        self.model: str = body["model"]
        self.messages: list[Message] = body["messages"]
        self.tools: list[dict[str, Any]] = body.get("tools") or []
        self.reply = Reply()  # with its ids and usage filled in, once it is given

    @property
    def tool_names(self) -> list[str]:
        """The tools that the model may call."""
        choice = self.body.get("tool_choice")
        only = set() if choice == "none" else chosen_tools(choice)
        return [name for name in map(name_of, self.tools) if only is None or name in only]

    @property
    def must_call(self) -> bool:
        """Whether the model has to answer with a call of a tool."""
        choice: Any = self.body.get("tool_choice")
        if chosen_tools(choice) is None:
            return bool(choice == "required")
        return bool(name_of(choice) or choice["allowed_tools"]["mode"] == "required")

    @property
    def schema(self) -> Any:
        """The JSON Schema that the reply's text has to follow, or None."""
        form = self.body.get("response_format")
        described = form.get("json_schema") if isinstance(form, dict) else None
        return described.get("schema") if isinstance(described, dict) else None

    @property
    def key(self) -> str:
        """The API key that came with it."""
        bearer = self.headers.get("authorization", "").removeprefix("Bearer ")
        return self.headers.get("x-api-key", bearer)

    @cached_property
    def text(self) -> str:
        """The content of every message."""
        return "\n".join(map(text_of, self.messages))

    def said_by(self, *roles: str) -> str:
        return "\n".join(text_of(message) for message in self.messages if message["role"] in roles)

    @property
    def results(self) -> dict[str, str]:
        """The content of each tool message, in order, by the id of its call."""
        return {
            str(message.get("tool_call_id")): text_of(message)
            for message in self.messages
            if message["role"] == "tool"
        }

    @property
    def last(self) -> str:
        return text_of(self.messages[-1])

    def at_message(self, index: int) -> Call:
        """For fail(at=...), to mark one message. `call` marks the last, and may not show others."""
        count = len(self.messages)
        name = _short(self.model)
        text = (
            N_("{name} gets {count} messages").format(name=name, count=count)
            if count > 1
            else N_("{name} gets 1 message").format(name=name)
        )
        if index < count:
            text += "\n" + N_("messages[{index}] is {part}").format(
                index=index, part=describe_message(self.messages[index])
            )
        self.call.text = lambda _: text
        return self.call

    def at_text(self, text: str) -> Call:
        """For fail(at=...), to mark the first message that has this text in it."""
        places = (at for at, message in enumerate(self.messages) if text in text_of(message))
        return self.at_message(next(places, len(self.messages)))


def count_tokens(value: Any) -> int:
    """Four characters make a token, which is about right for English."""
    return len(json.dumps(value, ensure_ascii=False)) // 4 + 1


def completion(request: Request) -> dict[str, Any]:
    """The reply to a request, as Chat Completions sends it."""
    reply = request.reply
    if reply.received:
        return reply.received
    message = {"role": "assistant", "content": None, "refusal": None} | reply.message()
    response = {
        "id": f"chatcmpl-{request.number}",
        "object": "chat.completion",
        "created": 0,
        "model": request.model,
        "choices": [{"index": 0, "finish_reason": reply.finish_reason, "message": message}],
    }
    if isinstance(reply.usage, tuple):
        prompt, written = reply.usage
        counts = {"prompt_tokens": prompt, "completion_tokens": written}
        response["usage"] = counts | {"total_tokens": prompt + written}
    return response


def describe_request(request: Request, earlier: Request | None, width: int) -> str:
    """A line for each message that is new to the model since its own last reply."""
    messages = request.messages
    known = len(earlier.messages) if earlier else 0
    goes_on = earlier is not None and len(messages) > known and messages[:known] == earlier.messages
    fresh = messages[known:] if goes_on else messages
    if goes_on and len(fresh) > 1 and fresh[0]["role"] == "assistant":
        fresh = fresh[1:]
    # Saying that one message is left out would take as much room as showing it.
    left_out = len(fresh) - _MOST_SHOWN if len(fresh) > _MOST_SHOWN + 1 else 0
    parts = [describe_message(message, width) for message in fresh[left_out:]]
    if left_out:
        parts.insert(0, N_("{count} earlier messages").format(count=left_out))
    name = _short(request.model)
    return "\n".join(
        N_("{name} also gets {part}").format(name=name, part=part)
        if goes_on or place
        else N_("{name} gets {part}").format(name=name, part=part)
        for place, part in enumerate(parts)
    )


def _short(model: str) -> str:
    """Real names often start with a publisher or a folder, and one stands on every line."""
    return (model.rpartition("/")[2] or model).strip()[:30]


def describe_message(message: Message, width: int = 40) -> str:
    role = "result" if message["role"] == "tool" else message["role"]
    if message.get("tool_calls") and not message.get("content"):
        return N_("{name} (tool calls)").format(name=role)
    value = _both_ends(message.get("content"), width)
    return N_("result {value}").format(value=value) if role == "result" else f"{role} {value}"


def _both_ends(content: Any, width: int) -> str:
    """A prompt's instruction is at its start, and what differs from call to call at its end."""
    if isinstance(content, list) and (text := text_of({"content": content})) != repr(content):
        content = text or content
    if isinstance(content, str) and len(content) > width:
        half = width // 2 - 2
        return show(f"{content[:half]}...{content[-half:]}", 2 * width)
    return show(content, width + 8)


def describe_reply(reply: Reply, width: int) -> str:
    has_begun = isinstance(reply.trouble, Break) and (reply.content or reply.uses or reply.refusal)
    if reply.trouble and not has_begun:
        return N_("and {trouble}").format(trouble=reply.trouble)
    if reply.refusal:
        return N_("and refuses: {value}").format(value=show(reply.refusal, width))
    said = show(reply.content, width)
    asked = ", ".join(
        f"{name}({arguments if len(arguments) <= width else arguments[: width - 3] + '...'})"
        for name, arguments, _ in reply.uses
    )
    if not asked:
        text = N_("and says {value}").format(value=said)
    elif reply.content:
        text = N_("and says {value} and asks for {value2}").format(value=said, value2=asked)
    else:
        text = N_("and asks for {value}").format(value=asked)
    if reply.finish_reason == "length":
        text = N_("{text}, cut off by its length limit").format(text=text)
    return (
        N_("{text}, but {trouble}").format(text=text, trouble=reply.trouble)
        if reply.trouble
        else text
    )
