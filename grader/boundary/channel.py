"""Length-prefixed msgpack frames on a pair of pipes."""

from collections.abc import Callable

# Bound by name, because a check may patch the os module.
from os import close, read, write
from typing import Any

import msgpack

_FIRST_READ, _LATER_READS = 448, 65536  # the first fits Python's small-object allocator
_HEADER = 4
# Arithmetic on a larger int could hold the judge inside one uninterruptible C call.
MAX_INT_BYTES = 512 * 1024
# msgpack builds a map in one C call too, so colliding keys must have little room.
LARGEST_MAP = 64


class Closed(Exception):
    """The other process has gone."""


class TooLarge(Exception):
    """A frame or a number is past its limit."""


class Channel:
    def __init__(self, incoming: int, outgoing: int, max_bytes: int = 2**31) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._max_bytes = max_bytes
        self.listener: Callable[[bytes], None] | None = None  # gets each message, still packed
        self._unread = b""
        self._latest = [b""]  # what the last read brought
        self._pack = msgpack.Packer(
            default=_pack_int, unicode_errors="surrogatepass", buf_size=4096
        ).pack

    def send(self, message: list[Any]) -> None:
        body = self._pack(message)
        frame = len(body).to_bytes(_HEADER) + body
        try:
            sent = write(self._outgoing, frame)
            while sent < len(frame):
                sent += write(self._outgoing, memoryview(frame)[sent:])
        except OSError:
            raise Closed from None

    def receive(self) -> Any:
        data = self._unread or self._read(_FIRST_READ)
        while len(data) < _HEADER:
            data += self._read()
        end = _HEADER + int.from_bytes(data[:_HEADER])
        if end > self._max_bytes:
            raise TooLarge
        if len(data) < end:
            whole = bytearray(data)
            while len(whole) < end:
                whole += self._read()
            data = bytes(whole)
        self._unread = data[end:]
        if self.listener:
            self.listener(data[_HEADER:end])
        return unpack(data[_HEADER:end])

    def fileno(self) -> int:
        return self._incoming

    @property
    def is_reading(self) -> bool:
        """Whether a read has begun and has brought nothing yet. A signal's handler may ask."""
        return not self._latest

    def close(self) -> None:
        close(self._incoming)
        close(self._outgoing)

    def _read(self, size: int = _LATER_READS) -> bytes:
        latest = self._latest
        latest.clear()
        try:
            # One C call, so that no handler runs when the bytes are in neither the pipe nor here.
            latest.extend(map(read, (self._incoming,), (size,)))
        except OSError:
            raise Closed from None
        if not latest[0]:
            raise Closed
        return latest[0]


def unpack(message: bytes) -> Any:
    return msgpack.unpackb(
        message,
        ext_hook=_unpack_int,
        unicode_errors="surrogatepass",
        max_map_len=LARGEST_MAP,
        timestamp=2,
    )


def _pack_int(number: int) -> Any:
    """msgpack asks for this when an int needs more than 64 bits."""
    return msgpack.ExtType(0, number.to_bytes(number.bit_length() // 8 + 1, signed=True))


def _unpack_int(_code: int, data: bytes) -> int:
    if len(data) > MAX_INT_BYTES:
        raise TooLarge
    return int.from_bytes(data, signed=True)
