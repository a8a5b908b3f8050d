"""Callables that record how the student's code uses them."""

import inspect
from _thread import allocate_lock
from collections.abc import Callable, Coroutine
from typing import Any

from dojo.grader.boundary.offers import StandIn
from dojo.grader.language import N_
from dojo.grader.standins.plain import snapshot
from dojo.grader.standins.showing import drop_outer_names
from dojo.grader.standins.stage import Call, Stage, Stopped, current

# Under plain pytest, the student's threads call a stand-in at the same moment.
_numbering = allocate_lock()


class Recorder(StandIn):
    """Wraps a function and records each call. Student code sees its name, docstring and signature.

    A call past `budget` kills the student's process, so that no `except` can keep a loop going,
    and the check gets the mistake `runaway`. If you have set `allowed` to the number of calls that
    right code may make, the trace then marks the one after those. With `label="round"`, each call
    opens "round 1", "round 2" and so on in the trace. `outcome` words a call's result for it.

    Each call first `takes` some seconds, or what a function of its arguments gives. Other calls
    can overlap with it, and a timeout can cut it short.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        name: str = "",
        budget: int = 1000,
        runaway: str = "endless-loop",
        label: str = "",
        outcome: Callable[[Call], str] | None = None,
        takes: float | Callable[..., float] = 0,
    ) -> None:
        self.calls: list[Call] = []
        self.allowed: int | None = None
        self.__wrapped__ = function
        self.__name__ = self.__qualname__ = name or function.__name__
        self.__doc__ = function.__doc__
        self.__annotations__ = getattr(function, "__annotations__", {})
        self._budget = budget
        self._runaway = runaway
        self._label = label
        self._outcome = outcome
        self._takes = takes
        self._is_async = inspect.iscoroutinefunction(function)

    def _copy(self, kwargs: dict[str, Any]) -> dict[str, Any]:
        return snapshot(kwargs)

    @property
    def received(self) -> list[Any]:
        """The first argument of each call."""
        return [next(iter((*call.args, *call.kwargs.values())), None) for call in self.calls]

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        stage = current()
        call, number = self._record(stage, args, kwargs)
        if self._is_async:
            return self._play_async(stage, call, number, args, kwargs)
        call.began = next(stage.moments)
        try:
            if self._takes and (seconds := self._seconds(args, kwargs)):
                stage.wait(seconds)
            return self._returning(call, self._play(number, args, kwargs))
        except BaseException as error:
            call.raised = error
            raise
        finally:
            _end(stage, call)

    def as_async(self) -> Callable[..., Coroutine[Any, Any, Any]]:
        """An `async def` function for the student's code to await. Its calls are recorded here."""

        async def tool(*args: Any, **kwargs: Any) -> Any:
            stage = current()
            return await self._play_async(stage, *self._record(stage, args, kwargs), args, kwargs)

        tool.__name__ = tool.__qualname__ = self.__name__
        tool.__doc__, tool.__annotations__ = self.__doc__, self.__annotations__
        vars(tool).update({name: getattr(self, name) for name in self.offers})
        vars(tool)["__signature__"] = inspect.signature(self.__wrapped__)
        return tool

    async def _play_async(
        self, stage: Stage, call: Call, number: int, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        import asyncio

        call.began = next(stage.moments)
        try:
            if seconds := self._seconds(args, kwargs):
                await asyncio.sleep(seconds)
            result = self._play(number, args, kwargs)
            return self._returning(call, await result if self._is_async else result)
        except BaseException as error:
            call.raised, call.cancelled = error, isinstance(error, asyncio.CancelledError)
            raise
        finally:
            _end(stage, call)

    def _record(
        self, stage: Stage, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[Call, int]:
        """The new call, and its number from 1."""
        if len(self.calls) >= self._budget:
            message = N_("Your code was still calling {callee} after {count} calls.").format(
                callee=self.__name__, count=self._budget
            )
            reason = Stopped("limit", message, self._runaway)
            reason.at = self._first_too_many()
            stage.stop(reason)
        call = Call(self.__name__, snapshot(args), self._copy(kwargs) if kwargs else kwargs)
        with _numbering:
            self.calls.append(call)
            stage.calls.append(call)
            number = len(self.calls)
        if self._label:
            call.label = f"{self._label} {number}"
        if stage.watcher:
            stage.watcher(call)
        return call, number

    def _first_too_many(self) -> Call | None:
        return None if self.allowed is None else next(iter(self.calls[self.allowed :]), None)

    def _seconds(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> float:
        return self._takes(*args, **kwargs) if callable(self._takes) else self._takes

    def _play(self, number: int, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        try:
            return self.__wrapped__(*args, **kwargs)
        except TypeError as error:
            drop_outer_names(error, getattr(self.__wrapped__, "__qualname__", ""), self.__name__)
            raise

    def _returning(self, call: Call, result: Any) -> Any:
        call.returned = snapshot(result)
        call.outcome = call.outcome or self._outcome
        return result


def _end(stage: Stage, call: Call) -> None:
    call.ended = next(stage.moments)
    if stage.watcher:
        stage.watcher(call)


class Scripted(Recorder):
    """Gives its replies in order, then repeats the last. A reply that is an exception is raised."""

    def __init__(self, *replies: Any, name: str = "stand_in", **options: Any) -> None:
        self._replies = replies
        super().__init__(lambda *args, **kwargs: None, name=name, **options)

    def _play(self, number: int, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        answer = self._replies[min(number, len(self._replies)) - 1]
        if isinstance(answer, BaseException):
            raise answer
        return answer
