"""A zip file from a web server."""

import time
from urllib.parse import urljoin

import requests
import urllib3

from dojo.cli.local.sources.address import MOST_SECONDS, MOST_SILENT_SECONDS, Address, require_safe
from dojo.grader import MAX_BUNDLE_BYTES, _

_MOST_REDIRECTS = 10
_ZIP_START = b"PK"


def zip_at(address: Address, *, is_certain: bool) -> bytes | None:
    """None if no zip is there, unless the address says for certain that one is."""
    try:
        return _follow(address, is_certain)
    except (requests.RequestException, urllib3.exceptions.HTTPError, ValueError) as error:
        if not is_certain and not isinstance(error, requests.Timeout):
            return None
        if isinstance(error, requests.exceptions.SSLError):
            raise address.failure(_("this computer does not trust its certificate.")) from None
        raise address.failure(_("the server does not answer, or broke off.")) from None


def _follow(address: Address, is_certain: bool) -> bytes | None:
    url, deadline = address.place, time.monotonic() + MOST_SECONDS
    for _hop in range(_MOST_REDIRECTS):
        with requests.get(
            url,
            stream=True,
            allow_redirects=False,
            timeout=MOST_SILENT_SECONDS,
            # Else requests reads the whole body of a redirect, however long.
            hooks={
                "response": lambda reply, **options: reply.close() if reply.is_redirect else None
            },
        ) as response:
            if response.is_redirect:
                url = urljoin(url, response.headers["Location"])
                require_safe(address, url)
                continue
            content = _zip_in(address, response, deadline) if response.ok else None
            if content is None and is_certain:
                reason = _("the server answered {status}.").format(status=response.status_code)
                raise address.failure(_("that is not a zip file.") if response.ok else reason)
            return content
    raise address.failure(_("it redirects without end."))


def _zip_in(address: Address, response: requests.Response, deadline: float) -> bytes | None:
    content = bytearray()
    # Unlike `read`, this returns with what has come, so a trickle cannot outlast the deadline.
    while piece := response.raw.read1(2**16, decode_content=True):
        content += piece
        if not _ZIP_START.startswith(content[:2]):
            return None
        if len(content) > MAX_BUNDLE_BYTES:
            raise address.too_large()
        if time.monotonic() > deadline:
            raise address.failure(_("it takes too long to answer."))
    return bytes(content) or None
