"""Requests and replies. One side has control at a time, and calls nest like a stack."""

from _thread import RLock
from abc import ABC, abstractmethod
from time import sleep
from typing import Any, NoReturn

from dojo.grader.boundary import operations as op
from dojo.grader.boundary.channel import Channel
from dojo.grader.boundary.decoder import Decoder
from dojo.grader.boundary.encoder import Encoder
from dojo.grader.boundary.side import Side
from dojo.grader.boundary.table import Table


class Peer(ABC):
    # What a request's handler may raise that ends the conversation instead of crossing.
    fatal: tuple[type[BaseException], ...] = ()

    def __init__(self, channel: Channel, side: Side) -> None:
        self.channel = channel
        self.side = side
        self.table = Table(side.parity)
        self.encoder = Encoder(self.table, side)
        self.decoder = Decoder(self.table, self)
        self._turn = RLock()
        self._depth = 0

    @abstractmethod
    def handle(self, operation: int, body: list[Any]) -> Any:
        """Do what the other side asks."""

    @abstractmethod
    def break_off(self, error: Exception) -> NoReturn:
        """A message could not be written or read, so the two tables no longer agree."""

    def raised_here(self, error: BaseException) -> Any:
        """What to send beside an exception."""
        return None

    def raised_there(self, error: BaseException, beside: Any) -> None:  # noqa: B027
        """Take note of an exception that is about to be raised on this side."""

    def call(self, function: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        if named:
            return self.request(op.CALL_NAMED, function, args, tuple(named.items()))
        return self.request(op.CALL, function, *args)

    def get(self, target: Any, name: str) -> Any:
        return self.request(op.GET, target, name)

    def request(self, operation: int, *body: Any) -> Any:
        """Send a request, and serve the other side until the reply comes. Any thread may ask."""
        with self._turn:
            self.send(operation, body)
            return self.serve()

    def serve(self) -> Any:
        """Answer requests until a reply comes. The caller holds the turn."""
        while True:
            operation, body = self.receive()
            if operation == op.RETURN:
                return body[0]
            if operation == op.RAISE:
                self.raised_there(*body)
                raise body[0]
            self.send(*self._answer(operation, body))

    def send(self, operation: int, body: tuple[Any, ...]) -> None:
        try:
            self.channel.send(self.encoder.message(operation, body))
        except Exception as error:
            self.break_off(error)

    def receive(self) -> tuple[int, list[Any]]:
        try:
            operation, body = self.decoder.message(self.channel.receive())
            if operation == op.RETURN:
                (_,) = body
            elif operation == op.RAISE:
                error, _ = body
                if not issubclass(type(error), BaseException):
                    raise TypeError("only an exception can be raised")
        except Exception as error:
            self.break_off(error)
        return operation, body

    def _answer(self, operation: int, body: list[Any]) -> tuple[int, tuple[Any, ...]]:
        # The turn is free while the handler runs, so that its threads can make requests.
        depth = self._depth = self._depth + 1
        self._turn.release()
        try:
            return op.RETURN, (self.handle(operation, body),)
        except self.fatal:
            raise
        except BaseException as error:
            return op.RAISE, (error, self.raised_here(error))
        finally:
            self._turn.acquire()
            # A request that came later, on another thread, must be answered first.
            while self._depth != depth:
                self._turn.release()
                sleep(0.001)
                self._turn.acquire()
            self._depth -= 1
