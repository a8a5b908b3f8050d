"""OpenAI's Chat Completions, with the reasoning fields that other providers add to it."""

from collections.abc import Iterator
from itertools import chain, zip_longest

from dojo.grader.language import N_
from dojo.grader.standins.conversation import Request, completion
from dojo.grader.standins.protocol import name_of
from dojo.grader.standins.wire.api import Api, Event, pieces, present
from dojo.grader.standins.wire.reading import Json, Refused, optional, require_offered

_MOST_CHOICES = 128
_TEXTS = ("reasoning_content", "content", "refusal")


class Chat(Api):
    name = "chat"
    path = "/chat/completions"
    names_events = False

    def read(self, sent: Json) -> Json:
        optional(sent, "stream_options", dict)
        if sent.get("n") is not None and not 0 < optional(sent, "n", int) <= _MOST_CHOICES:
            raise Refused(N_("n must be from 1 to {limit}.").format(limit=_MOST_CHOICES))
        # A faulty schema has no name, and is refused for that.
        if isinstance(tools := sent.get("tools"), list) and all(names := list(map(name_of, tools))):
            require_offered(name_of(sent.get("tool_choice")), names)
        return sent

    def whole(self, request: Request) -> Json:
        response = completion(request)
        choice = response["choices"][0]
        return response | {"choices": [choice | {"index": at} for at in _choices(request)]}

    def events(self, request: Request) -> Iterator[Event]:
        reply, whole = request.reply, self.whole(request)
        counts = (request.body.get("stream_options") or {}).get("include_usage")
        head = {name: whole.get(name) for name in ("id", "created", "model")}
        head |= {"object": "chat.completion.chunk"} | ({"usage": None} if counts else {})

        def chunk(delta: Json, finish_reason: str | None = None) -> Json:
            choice = {"delta": delta, "logprobs": None, "finish_reason": finish_reason}
            return head | {"choices": [{"index": at} | choice for at in _choices(request)]}

        if reply.empty_chunk:
            yield Event(head | {"choices": []})
        message = dict(whole["choices"][0]["message"])
        calls = message.pop("tool_calls", None) or []
        texts = {name: message[name] for name in _TEXTS if isinstance(message.get(name), str)}
        usage = {"usage": whole["usage"]} if counts and "usage" in whole else {}
        if reply.one_chunk:
            indexed = [call | {"index": index} for index, call in enumerate(calls)]
            delta = message | present(tool_calls=indexed or None)
            yield Event(chunk(delta, reply.finish_reason) | usage, is_piece=True)
            yield Event("[DONE]")
            return
        yield Event(chunk(message | dict.fromkeys(texts, "")))
        for name, text in texts.items():
            for piece in pieces(text):
                yield Event(chunk({name: piece}), is_piece=name != "reasoning_content")
        for delta in _call_deltas(calls, reply.interleaved):
            yield Event(chunk({"tool_calls": [delta]}), is_piece="id" not in delta)
        yield Event(chunk({}, reply.finish_reason))
        if usage:
            yield Event(head | {"choices": []} | usage)
        yield Event("[DONE]")


def _choices(request: Request) -> range:
    return range(request.body.get("n") or 1)


def _call_deltas(calls: list[Json], interleaved: bool) -> Iterator[Json]:
    deltas = [
        [
            call | {"index": index, "function": call["function"] | {"arguments": ""}},
            *(
                {"index": index, "function": {"arguments": piece}}
                for piece in pieces(call["function"].get("arguments") or "")
            ),
        ]
        for index, call in enumerate(calls)
    ]
    return filter(None, chain(*(zip_longest(*deltas) if interleaved else deltas)))
