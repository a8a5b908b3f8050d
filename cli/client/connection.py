"""Talking to a class server."""

import ipaddress
import random
import time
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec
import requests

from dojo.cli.client.login import Server
from dojo.grader import DojoError, _, spoken

CONNECT_SECONDS = 10
REPLY_SECONDS = 60
RETRY_PAUSES = (0.3, 1, 2)
RETRY_FOR_SECONDS = 15
MAX_REPLY_BYTES = 100_000_000

Reply = TypeVar("Reply")


class Unreachable(DojoError):
    """No answer came, so the request may or may not have arrived."""


class Rejected(DojoError):
    """The server answered no."""

    def __init__(self, code: str, message: str, next_step: str) -> None:
        super().__init__(message, next_step)
        self.code = code


class _Refusal(msgspec.Struct):
    error: str
    message: str
    next_step: str


def server_at(address: str, *, allow_http: bool, ca: Path | None) -> Server:
    """A server from its address as a person types it, or copies it from a browser."""
    address = address.strip().strip("<>\"'")
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host = parts.hostname or ""
        scheme = parts.scheme or ("http" if allow_http or _is_loopback(host) else "https")
        url = f"{scheme}://{parts.netloc.rpartition('@')[2]}"
        usable = scheme in ("http", "https") and parts.port != 0
        # Unless requests reads the same host in it, the check for loopback would mean nothing.
        usable = usable and "\\" not in url and bool(requests.Request("GET", url).prepare())
    except ValueError:
        usable = False
    if not usable:
        raise DojoError(
            _("{address!r} is not the address of a class server.").format(address=address),
            next_step=_("Give the address from your teacher, such as: https://dojo.example.edu"),
        )
    return Server(url=url, allow_http=allow_http, ca=str(ca.absolute()) if ca else None)


class Client:
    def __init__(self, server: Server, token: str = "") -> None:
        self._server = server
        self._session = requests.Session()
        # As `auth` and not as a header, which an entry in .netrc would replace.
        self._session.auth = lambda request: _signed(request, token)
        self._session.headers["Accept-Language"] = spoken.get()
        parts = urlsplit(server.url)
        self._proxies = {}
        if _is_loopback(parts.hostname or ""):
            self._proxies = {"no_proxy": parts.hostname or ""}
        elif parts.scheme != "https" and not server.allow_http:
            raise DojoError(
                _(
                    "{url} is plain HTTP, so others on the network could read your code and act "
                    "in your name. Nothing was sent."
                ).format(url=server.url),
                next_step=_(
                    "Ask your teacher for an https:// address. On a network that you trust, add: "
                    "--allow-http"
                ),
            )

    def call(
        self, method: str, path: str, shape: type[Reply], body: object = None, **query: Any
    ) -> Reply:
        if body is not None and not isinstance(body, bytes):
            body = msgspec.json.encode(body)
        content, _response = self.send(method, path, body, **query)
        try:
            return msgspec.json.decode(content, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise self._stranger(_("an answer that dojo cannot read")) from None

    def send(
        self, method: str, path: str, body: bytes | None = None, **query: Any
    ) -> tuple[bytes, requests.Response]:
        """Every request in the API is safe to repeat, so a passing fault is retried."""
        started = time.monotonic()
        for pause in RETRY_PAUSES:
            try:
                return self._once(method, path, body, query)
            except Unreachable:
                if time.monotonic() - started > RETRY_FOR_SECONDS:
                    raise
                # Spread out, so that a whole class does not come back at one moment.
                time.sleep(pause * random.uniform(0.5, 1))
        return self._once(method, path, body, query)

    def _once(
        self, method: str, path: str, body: bytes | None, query: dict[str, Any]
    ) -> tuple[bytes, requests.Response]:
        url = self._server.url
        content = bytearray()
        try:
            with self._session.request(
                method,
                f"{url}/api/v1{path}",
                params=query,
                data=body,
                headers={"Content-Type": "application/json"} if method == "POST" else {},
                timeout=(CONNECT_SECONDS, REPLY_SECONDS),
                verify=self._server.ca or True,
                proxies=dict(self._proxies),
                allow_redirects=False,
                stream=True,
            ) as response:
                for piece in response.iter_content(1 << 16):
                    content += piece
                    if len(content) > MAX_REPLY_BYTES:
                        raise self._stranger(_("an answer that is far too large"))
        except requests.RequestException as error:
            raise _network_fault(url, error) from None
        if response.status_code >= 300:
            raise self._refusal(response, bytes(content))
        return bytes(content), response

    def _refusal(self, response: requests.Response, content: bytes) -> DojoError:
        status = response.status_code
        try:
            refusal = msgspec.json.decode(content, type=_Refusal)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            if status == 413:
                message = _("That is too large for the proxy in front of the class server.")
                return Rejected("proxy-limit", message, _("Tell your teacher."))
            if status < 500:
                moved = response.headers.get("Location")
                what = _("a redirect to {url}") if moved else _("status {status}")
                return self._stranger(what.format(url=moved, status=status))
            message = _("The class server at {url} is down (status {status}).").format(
                url=self._server.url, status=status
            )
            return Unreachable(message, next_step=_("Try again in a minute."))
        if status >= 500:
            return Unreachable(refusal.message, refusal.next_step)
        step = refusal.next_step.replace("--server URL", f"--server {self._server.url}")
        return Rejected(refusal.error, refusal.message, step)

    def _stranger(self, what: str) -> DojoError:
        return DojoError(
            _("{url} gave {what}, so it may not be a class server.").format(
                url=self._server.url, what=what
            ),
            next_step=_(
                "Check the address with your teacher. On public Wi-Fi, sign in to it first."
            ),
        )


def _network_fault(url: str, error: requests.RequestException) -> DojoError:
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return DojoError(
            _("The certificate of {url} is not trusted, so nothing was sent.").format(url=url),
            next_step=_("If your teacher gave you a certificate file, log in with: --ca FILE"),
        )
    if "WRONG_VERSION_NUMBER" in str(error) or "RECORD_LAYER_FAILURE" in str(error):
        return DojoError(
            _("{url} does not speak HTTPS.").format(url=url),
            _("Check the address with your teacher."),
        )
    why = (
        _("it did not answer in time")
        if isinstance(error, requests.Timeout)
        else _("no connection")
    )
    return Unreachable(
        _("Cannot reach the class server at {url}: {why}.").format(url=url, why=why),
        next_step=_("Check your network and the address, then try again."),
    )


def _signed(request: requests.PreparedRequest, token: str) -> requests.PreparedRequest:
    if token:
        request.headers["Authorization"] = f"Bearer {token}"
    return request


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
