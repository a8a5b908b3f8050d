"""A scripted model behind a client shaped like the `openai` package's, or the real libraries."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import TYPE_CHECKING, Any, NoReturn, Self

from dojo.grader.boundary.offers import StandIn
from dojo.grader.language import N_
from dojo.grader.sandbox import model_address
from dojo.grader.standins.answers import data_answer, text_answer
from dojo.grader.standins.conversation import (
    Arrival,
    Reply,
    Request,
    Use,
    completion,
    count_tokens,
    describe_reply,
    describe_request,
    use,
)
from dojo.grader.standins.failures import NOTHING, CheckFailed
from dojo.grader.standins.protocol import (
    NotJson,
    Refusal,
    as_json,
    call_faults,
    history_faults,
    request_faults,
    text_of,
)
from dojo.grader.standins.received import as_received
from dojo.grader.standins.recorder import Recorder
from dojo.grader.standins.replies import ChatCompletion
from dojo.grader.standins.stage import Call, CannotJudge, current
from dojo.grader.standins.tools import Registry, Tool
from dojo.grader.standins.troubles import Break, HttpError, Timeout, Trouble

if TYPE_CHECKING:
    from dojo.grader.standins.wire.desk import Desk

__all__ = [
    "MODEL",
    "Break",
    "HttpError",
    "Model",
    "Registry",
    "Reply",
    "Request",
    "Timeout",
    "Tool",
    "Use",
    "text_of",
    "use",
]

MODEL = model_address.MODEL

Turn = (
    str
    | dict[str, Any]
    | Use
    | list[Use]
    | Reply
    | Trouble
    | BaseException
    | Callable[[Request], "Turn"]
)

# The catalogs need the label as a trace has it.
_TURN = N_("turn {number}").split()[0]


class Model:
    """Plays its turns in order, then repeats the last.

    Hand `client` to the student's code, or call that code inside `with model.serving():`.

    A turn is text, a dict for structured output, a Use, a list of them for parallel calls, a Reply,
    an HttpError, a Timeout, an exception to raise, or a function of the Request that returns one of
    those. A turn that calls a tool when none is on offer is replaced by `without_tools`.

    A request that the API would refuse fails the check, even if the student's code catches the
    error, and so does a turn that calls `fail`. With `strict=False` a faulty history is let
    through, so that it costs only the checks that are about it. `budget` and `runaway` are as for
    a Recorder, and so is `allowed`. `width` is how much of each message the trace shows.
    """

    def __init__(
        self,
        *turns: Turn,
        without_tools: Turn = "I have no tools to use, so I can only guess.",
        strict: bool = True,
        budget: int = 30,
        runaway: str = "endless-loop",
        label: str = _TURN,
        width: int = 40,
    ) -> None:
        self.requests: list[Request] = []
        self.allowed: int | None = None
        self._turns = turns
        self._without_tools = without_tools
        self._strict = strict
        self._width = width
        self._desk: Desk | None = None
        self._create = _Create(
            self._answer, name=N_("the model"), budget=budget, runaway=runaway, label=label
        )
        completions = _Branch("completions", create=self._create)
        self.client: Any = _Branch("client", chat=_Branch("chat", completions=completions))

    @contextmanager
    def serving(self) -> Iterator[Self]:
        """Inside the block, what the student's code sends through a real library comes here."""
        from dojo.grader.standins.wire.desk import Desk
        from dojo.grader.standins.wire.switchboard import serving

        self._desk = self._desk or Desk(self._create)
        with serving(self._desk):
            yield self

    @property
    def seconds(self) -> float:
        """How long its `serving()` blocks took, with the skipped waits."""
        return self._desk.seconds if self._desk else 0

    def _answer(self, /, *args: Any, **named: Any) -> ChatCompletion | Request:
        call = self._create.calls[-1]
        call.name, self._create.allowed = "create", self.allowed
        if args and type(arrival := args[0]) is Arrival:
            call.args, call.kwargs = (), arrival.sent
            return self._reply_to(arrival, call)
        request = self._reply_to(self._read(call), call)
        if request.reply.trouble:
            reason = "It scripts a server's failure, which needs `with model.serving():`."
            current().stop(CannotJudge(reason))
        return as_received(completion(request))

    def _read(self, call: Call) -> Arrival:
        """What was passed to `client`."""
        if call.args:
            _refuse(
                call, Refusal(N_("create() takes its arguments by name: model=..., messages=..."))
            )
        body = call.kwargs
        if error := self._create.not_json:
            _refuse(
                call,
                Refusal(N_("it holds {error}, which cannot be sent as JSON.").format(error=error)),
            )
        if body.get("stream"):
            _stop_at(call, N_("This model does not stream. Leave out stream=True."), "bad-request")
        return Arrival(sent=body, body=body, refusal=next(call_faults(body), None))

    def _reply_to(self, arrival: Arrival, call: Call) -> Request:
        if refusal := arrival.refusal or next(request_faults(arrival.body), None):
            _refuse(call, refusal, arrival.api)
        request = Request(len(self.requests) + 1, arrival.body, call, arrival)
        earlier = self.requests[-1] if self.requests else None
        call.text = lambda _: describe_request(request, earlier, self._width)
        faults = chain(history_faults(request.messages), self._dropped_reasoning(request))
        if self._strict and (refusal := next(faults, None)):
            reason = arrival.wording.get(refusal.mistake, refusal.reason)
            _refuse(call, refusal._replace(reason=reason), arrival.api)
        self.requests.append(request)

        reply = _play(self._turns[min(request.number, len(self._turns)) - 1], request)
        if reply.uses and not request.tool_names and not reply.received:
            reply = _play(self._without_tools, request)
        request.reply = reply if reply.received else _filled_in(reply, request)
        call.outcome = lambda _: describe_reply(request.reply, self._width + 16)
        return request

    def _dropped_reasoning(self, request: Request) -> Iterator[Refusal]:
        """A reasoning model needs its own thoughts back, beside the calls that they led to."""
        given = {each.reply.uses[0].id: each.reply for each in self.requests if each.reply.uses}
        for index, message in enumerate(request.messages):
            for call in message.get("tool_calls") or ():
                if not (reply := given.get(call["id"])):
                    continue
                extra = reply.message()["tool_calls"][0].get("extra_content")
                if reply.reasoning and message.get("reasoning_content") != reply.reasoning:
                    lost = "reasoning_content"
                elif extra and request.api == "chat" and call.get("extra_content") != extra:
                    lost = "thought_signature"
                else:
                    continue
                reason = N_(
                    "messages[{index}] has lost the {name} that the model sent with it."
                ).format(index=index, name=lost)
                yield Refusal(reason, "reasoning-dropped")


class _Create(Recorder):
    """Records a request as the JSON that would be sent, so that a history is copied only once."""

    not_json: NotJson | None = None  # of the latest call

    def _copy(self, kwargs: dict[str, Any]) -> dict[str, Any]:
        self.not_json = None
        if type(kwargs.get("timeout")).__name__ == "Timeout":
            # The package takes httpx's object for this, and does not send it.
            kwargs = kwargs | {"timeout": None}
        try:
            body: dict[str, Any] = as_json(kwargs)
        except NotJson as error:
            self.not_json = error
            return super()._copy(kwargs)
        return body


class _Branch(StandIn):
    offers_are_fixed = True

    def __init__(self, name: str, **offered: Any) -> None:
        self.__name__ = name
        self.offers = tuple(offered)
        vars(self).update(offered)


def _play(turn: Turn, request: Request) -> Reply:
    if isinstance(turn, BaseException):
        if not request.is_served:
            raise turn
        # No exception can come through a network.
        turn = Timeout() if isinstance(turn, TimeoutError) else Break()
    if isinstance(turn, Trouble):
        return Reply(trouble=turn)
    if isinstance(turn, dict):
        return data_answer(turn, request)
    if isinstance(turn, Reply):
        return turn
    if isinstance(turn, str):
        return text_answer(turn, request)
    if isinstance(turn, Use | list):
        return Reply(uses=[turn] if isinstance(turn, Use) else turn)
    try:
        return _play(turn(request), request)
    except CheckFailed as failure:
        _insist(failure)


def _filled_in(reply: Reply, request: Request) -> Reply:
    draw = current().random.getrandbits
    reply = reply._replace(
        uses=[each._replace(id=each.id or f"call_{draw(24):06x}") for each in reply.uses],
        finish_reason=reply.finish_reason or ("tool_calls" if reply.uses else "stop"),
    )
    if reply.usage == "counted":
        sent = count_tokens([request.messages, request.tools])
        return reply._replace(usage=(sent, count_tokens(reply.message())))
    return reply


def _refuse(call: Call, refusal: Refusal, api: str = "chat") -> NoReturn:
    _stop_at(
        call,
        N_("The API refuses this request: {reason}").format(reason=refusal.reason),
        refusal.mistake,
        api,
    )


def _stop_at(call: Call, message: str, mistake: str, api: str = "chat") -> NoReturn:
    failure = CheckFailed(message, mistake, call, NOTHING, N_("refused"))
    failure.fits_common_hint = api == "chat" or mistake == "reasoning-dropped"
    _insist(failure)


def _insist(failure: CheckFailed) -> NoReturn:
    stage = current()
    stage.failure = stage.failure or failure
    raise failure
