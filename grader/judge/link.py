"""The judge's end of the conversation with one student process."""

from typing import Any, NoReturn

from dojo.grader.boundary import operations as op
from dojo.grader.boundary.access import JudgeSide
from dojo.grader.boundary.channel import Closed, TooLarge
from dojo.grader.boundary.offers import StandIn
from dojo.grader.boundary.operators import Operators, cannot_cross
from dojo.grader.boundary.peer import Peer, TooMany
from dojo.grader.errors import OR_SHARED
from dojo.grader.judge.heard import HEARD
from dojo.grader.judge.line import Line
from dojo.grader.judge.overlap import Overlap
from dojo.grader.judge.process_state import ProcessState, patched_classes
from dojo.grader.judge.unseen import Listening
from dojo.grader.language import N_
from dojo.grader.processes.process import Process
from dojo.grader.processes.scratch import Scratch
from dojo.grader.processes.watchdog import Watchdog
from dojo.grader.quest.manifest import Limits
from dojo.grader.report.trace import Entries
from dojo.grader.report.verdict import REFUSED
from dojo.grader.sandbox.clocks import running_loop
from dojo.grader.standins.showing import drop_outer_names, show
from dojo.grader.standins.stage import CannotJudge, Stopped


class Link(Peer, Line):
    fatal: tuple[type[BaseException], ...] = (Stopped, KeyboardInterrupt)
    side: JudgeSide

    def __init__(
        self,
        process: Process,
        scratch: Scratch,
        side: JudgeSide,
        limits: Limits,
        watchdog: Watchdog,
    ) -> None:
        super().__init__(process.channel, side)
        process.channel.listener = HEARD.keep
        self.process = process
        self.scratch = scratch
        self.most_messages = limits.messages
        self._callable: dict[int, Any] = {}  # what has been cleared for calling, by id()
        self._limits = limits
        self._sleep = watchdog.sleep_for_student
        self.overlap = Overlap(self, side.quest, limits, watchdog)
        self.operators = Operators(self, side, self.blame_quest)
        self._state = ProcessState(str(scratch.work))
        self.begin_check()

    def begin_check(self) -> None:
        self.entries = Entries()
        self.messages = 0
        self.is_over = False
        self.operators.doubt = ""
        self.operators.hashed.clear()
        self._listening = Listening()
        self.crashes: dict[int, Any] = {}  # the student's lines behind each exception, by its id()

    def blame_quest(self, reason: str) -> NoReturn:
        self.stop(CannotJudge(f"{reason} {OR_SHARED}"))

    def class_seen_by_check(self, mirror: type) -> type:
        return self.operators.class_seen(mirror)

    def operate(self, handle: Any, name: str, args: tuple[Any, ...]) -> Any:
        return self.operators.apply(handle, name, args)

    def require_running(self) -> None:
        if self.is_over:
            raise RuntimeError("the check is over, and no more student code may run for it")
        super().require_running()

    def request(self, operation: int, *body: Any) -> Any:
        self.require_running()
        if unheard := self._listening.for_what():
            self.blame_quest(unheard)
        for cls in patched_classes():
            if not self.side.is_the_checks_own(cls):
                self.blame_quest(
                    f"It patches the class {cls.__name__}, and the student's process has its own "
                    "copy of that. Patch a function in a module, or pass in a stand-in."
                )
        if changes := self._state.changes():
            self._adjust(tuple(changes))
        try:
            return super().request(operation, *body)
        finally:
            if not self.stopped:
                self._state.bring_back(self._adjust)

    def call(self, function: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        name = self.decoder.names.get(id(function)) or show(function)
        entry = self.entries.begin(name, args, named)
        try:
            if named:
                result = self.request(op.CALL_NAMED, function, args, tuple(named.items()))
            else:
                result = self.request(op.CALL, function, *args)
        except BaseException as error:
            entry.raised(error)
            raise
        entry.returned(result, may_change=id(result) in self.table.references)
        return result

    async def result_of(self, awaitable: Any) -> Any:
        if not running_loop():
            return await super().result_of(awaitable)
        return await self.overlap.coroutines.result_of(awaitable)

    def get(self, target: Any, name: str) -> Any:
        if name == "__globals__":
            # typing.get_type_hints asks for them in order to eval the student's text, here.
            self.blame_quest("It reads the globals of the student's code, as get_type_hints does.")
        return super().get(target, name)

    def handle(self, operation: int, body: list[Any]) -> Any:
        if operation == op.CALL and body and id(body[0]) in self._callable:
            return body.pop(0)(*body)
        if operation in op.OF_TASKS or operation in op.OF_THREADS:
            return self.overlap.handle(operation, body)
        if operation == op.GIVE_UP:
            self._gave_up(body)
        if operation == op.SLEEP and [*map(type, body)] == [float] and 0 < body[0] < 1e12:
            return self._sleep(body[0])
        if not body or type(operation) is not int or operation not in op.HANDLERS:
            self.break_off(ValueError("not a request"))
        if id(body[0]) in self.table.offered and self.side.permits(operation, *body):
            if operation == op.CALL:
                self._callable[id(body[0])] = body[0]
            return op.HANDLERS[operation](*body)
        if operation == op.SPECIAL and body[1:] in (["__repr__"], ["__str__"]):
            return f"<{getattr(body[0], '__name__', type(body[0]).__name__)}>"
        is_given = id(body[0]) in self.table.offered and len(body) > 1
        if is_given and self.side.is_out_of_reach(body[0], body[1]):
            self.blame_quest(cannot_cross(type(body[0])))
        if operation in (op.GET, op.SET, op.DELETE):
            raise AttributeError(f"{_kind_of(body[0])!r} object has no attribute {body[1]!r}")
        raise TypeError(f"{_kind_of(body[0])!r} object cannot be used in that way")

    def raised_here(self, error: BaseException) -> bool:
        """Whether the check raised it, and not a wrong use of what the check handed over."""
        last = error.__traceback__
        while last and last.tb_next:
            last = last.tb_next
        module = last.tb_frame.f_globals.get("__name__", "") if last else ""
        is_refusal = module in (__name__, op.__name__)
        if is_refusal:
            drop_outer_names(error)
            vars(error)[REFUSED] = True
        # The student's own exception may only be passing through.
        return not is_refusal and (id(error) not in self.crashes or id(error) in self.table.offered)

    def raised_there(self, error: BaseException, beside: Any) -> None:
        self.crashes[id(error)] = beside

    def break_off(self, error: Exception) -> NoReturn:
        self.stop(why_broken_off(error, self._limits))

    def _gave_up(self, body: list[Any]) -> NoReturn:
        if body == ["RecursionError"]:
            message = N_("Your code's calls or values are nested too deeply (RecursionError).")
            self.stop(Stopped("crashed", message, "endless-recursion"))
        self.break_off(MemoryError() if body == ["MemoryError"] else ValueError())

    def _adjust(self, changes: Any) -> Any:
        return super().request(op.ADJUST, changes)


def _kind_of(value: Any) -> str:
    """A private class of a stand-in means nothing to a student, who knows it as `client`."""
    name = type(value).__name__
    is_private = name.startswith("_") and issubclass(type(value), StandIn)
    return str(getattr(value, "__name__", name)) if is_private else name


def why_broken_off(error: Exception, limits: Limits) -> Stopped:
    """What it means that a message of the student's process could not be read."""
    if isinstance(error, Closed):
        return Stopped("crashed", N_("Your code ended the whole Python process."), "exits")
    if isinstance(error, TooMany):
        message = N_("Your code and the check exchanged over {count} messages.").format(
            count=limits.messages
        )
        return Stopped("limit", message, "endless-loop")
    if isinstance(error, TooLarge | MemoryError):
        message = N_("Your code gave back a value larger than {limit} MB.").format(
            limit=limits.message_mb
        )
        return Stopped("limit", message, "greedy")
    return Stopped("crashed", N_("Your code gave back something that dojo cannot read."))
