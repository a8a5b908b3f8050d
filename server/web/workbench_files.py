"""Files on their way to the editor as text, and back."""

from contextlib import suppress
from typing import TypeVar

import msgspec
from flask import request
from werkzeug.exceptions import RequestEntityTooLarge

from dojo.grader import MAX_WORK_BYTES, Files, Quest, _, source_bytes, source_text
from dojo.server.errors import Refused
from dojo.server.grading.submissions import too_large

# Two versions of the work, with JSON's escapes.
MAX_REQUEST_BYTES = 4 * MAX_WORK_BYTES
MAX_GIVEN_BYTES = 200_000  # of all the files that the page shows only to be read

Texts = dict[str, str]
Body = TypeVar("Body")


def body(shape: type[Body]) -> Body:
    request.max_content_length = MAX_REQUEST_BYTES
    try:
        return msgspec.json.decode(request.get_data(cache=False), type=shape)
    except RequestEntityTooLarge:
        raise too_large() from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise Refused(
            "invalid", _("The server cannot read what this page sent."), _("Reload the page.")
        ) from None


def as_texts(files: Files) -> Texts:
    return {
        name: source_text(content) + "\n" * content.endswith((b"\n", b"\r"))
        for name, content in files.items()
    }


def as_files(texts: Texts) -> Files:
    return {name: source_bytes(text) for name, text in texts.items()}


def given_texts(release: Quest) -> Texts:
    """The quest's data files that are text, as many as fit."""
    texts, room = {}, MAX_GIVEN_BYTES
    for name, content in release.data.items():
        if len(content) <= room and b"\0" not in content:
            with suppress(UnicodeDecodeError):
                texts[name] = content.decode("utf-8-sig")
                room -= len(content)
    return texts
