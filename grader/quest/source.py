"""A student's file as text to show or edit, and back."""

import codecs
import io
import tokenize
from contextlib import suppress
from importlib.util import decode_source

# A coding line can name these, which take quadratic time or make text that no page can hold.
_NOT_FOR_FILES = {"punycode", "idna", "utf-7", "unicode-escape", "raw-unicode-escape"}


def source_text(content: bytes) -> str:
    """As Python reads it, so that line numbers agree. What Python refuses is still shown."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        # Notepad's "Unicode", and what PowerShell's `>` writes.
        content = content.decode("utf-16", "replace").encode()
    with suppress(SyntaxError, ValueError, LookupError):
        _encoding_of(content)
        return decode_source(content).removesuffix("\n")
    return b"\n".join(content.splitlines()).decode("utf-8-sig", "replace")


def source_bytes(text: str) -> bytes:
    """In the encoding that its coding line names, so that Python reads the same text."""
    content = text.encode()
    with suppress(SyntaxError, ValueError, LookupError):
        return text.encode(_encoding_of(content).removesuffix("-sig"))
    return content


def _encoding_of(content: bytes) -> str:
    encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
    if codecs.lookup(encoding).name in _NOT_FOR_FILES:
        raise LookupError(encoding)
    return encoding
