"""Length-prefixed msgpack frames on a pair of pipes."""

# Bound by name, because a check may patch the os module.
from os import close, read, write
from typing import Any

import msgpack

_CHUNK = 32768
_HEADER = 4
# Arithmetic on a larger int could hold the judge inside one uninterruptible C call.
MAX_INT_BYTES = 512 * 1024


class Closed(Exception):
    """The other process has gone."""


class TooLarge(Exception):
    """A frame or a number is past its limit."""


class Channel:
    def __init__(self, incoming: int, outgoing: int, max_bytes: int = 2**31) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._max_bytes = max_bytes
        self._unread = b""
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
        data = self._unread or self._read()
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
        return msgpack.unpackb(
            data[_HEADER:end],
            ext_hook=_unpack_int,
            unicode_errors="surrogatepass",
            max_map_len=0,
            timestamp=2,
        )

    def close(self) -> None:
        close(self._incoming)
        close(self._outgoing)

    def _read(self) -> bytes:
        try:
            data = read(self._incoming, _CHUNK)
        except OSError:
            data = b""
        if not data:
            raise Closed
        return data


def _pack_int(number: int) -> Any:
    """msgpack asks for this when an int needs more than 64 bits."""
    return msgpack.ExtType(0, number.to_bytes(number.bit_length() // 8 + 1, signed=True))


def _unpack_int(_code: int, data: bytes) -> int:
    if len(data) > MAX_INT_BYTES:
        raise TooLarge
    return int.from_bytes(data, signed=True)
