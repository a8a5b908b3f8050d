"""Requests to a course site: only to its own addresses, and limited in time and size."""

import io
import os
import socket
import time
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter

from dojo.server.errors import Refused
from dojo.server.lti.platforms import Platform, origin_of

TIMEOUT_SECONDS = 10.0
MAX_REPLY_BYTES = 20_000_000  # Moodle sends a whole roster as one page

_ASK_THE_OPERATOR = "Whoever runs this server can allow it: dojo class lti register"


class SiteSession(requests.Session):
    """It follows no redirect, and takes no proxy or password from the environment."""

    def __init__(self, platform: Platform, max_bytes: int = MAX_REPLY_BYTES) -> None:
        super().__init__()
        self.trust_env = False
        self.verify = os.environ.get("REQUESTS_CA_BUNDLE") or True
        self.headers.update({"User-Agent": "dojo", "Accept-Encoding": "identity"})
        self.adapters.clear()
        self.mount("", _SiteAdapter(platform, max_bytes))


class _SiteAdapter(HTTPAdapter):
    def __init__(self, platform: Platform, max_bytes: int) -> None:
        super().__init__()
        self._platform, self._max_bytes = platform, max_bytes
        self._address: str | None = None

    def send(self, request: requests.PreparedRequest, *_: Any, **options: Any) -> requests.Response:
        url = request.url or ""
        origin = origin_of(url)
        if origin not in self._platform.origins:
            raise Refused(
                "unavailable",
                f"The site gave the address {origin or ascii(url[:100])}, which is not registered.",
                "If it is the site's own, register the site again with that address too.",
            )
        options["timeout"] = TIMEOUT_SECONDS
        deadline = time.monotonic() + TIMEOUT_SECONDS
        try:
            response = self._reach(request, origin, deadline, options)
            response.raw = self._body_of(response, origin, deadline)
        except (OSError, urllib3.exceptions.HTTPError) as error:
            raise Refused("unavailable", f"{origin} {_failure(error)}.") from None
        if 300 <= response.status_code < 400:
            raise Refused(
                "unavailable",
                f"{origin} answered with a redirect, which dojo does not follow.",
                "Register the address at which the site itself is.",
            )
        return response

    def _reach(
        self, request: requests.PreparedRequest, origin: str, deadline: float, options: Any
    ) -> requests.Response:
        if self._platform.private:
            return super().send(request, **options)
        request.headers["Host"] = urlsplit(origin).netloc
        *others, last = _public_addresses(origin)
        for self._address in others:
            try:
                return super().send(request, **options)
            except requests.ConnectionError:
                if time.monotonic() > deadline:
                    raise
        self._address = last
        return super().send(request, **options)

    def build_connection_pool_key_attributes(self, *arguments: Any, **options: Any) -> Any:
        """Connect to the address that was checked. A second look-up could give another."""
        host, pool = super().build_connection_pool_key_attributes(*arguments, **options)
        if not self._address:
            return host, pool
        return {**host, "host": self._address}, {**pool, "server_hostname": host["host"]}

    def _body_of(self, response: requests.Response, origin: str, deadline: float) -> io.BytesIO:
        body = io.BytesIO()
        with response.raw as raw:
            while chunk := raw.read1(65_536, decode_content=False):
                body.write(chunk)
                if body.tell() > self._max_bytes:
                    raise Refused("unavailable", f"{origin} sent over {self._max_bytes:,} bytes.")
                if time.monotonic() > deadline:
                    raise TimeoutError
        body.seek(0)
        return body


def _public_addresses(origin: str) -> list[str]:
    """Or else any teacher could have the server ask its own network for things."""
    found = socket.getaddrinfo(urlsplit(origin).hostname, None, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(one[4][0]) for one in found))
    for address in map(ip_address, addresses):
        if not (getattr(address, "ipv4_mapped", None) or address).is_global or address.is_multicast:
            step = f"{_ASK_THE_OPERATOR} --private-network"
            raise Refused("unavailable", f"{origin} is on a private network.", step)
    return addresses


def _failure(error: Exception) -> str:
    if isinstance(error, requests.exceptions.SSLError):
        return "has no certificate that this server trusts"
    if isinstance(error, TimeoutError | requests.Timeout | urllib3.exceptions.TimeoutError):
        return f"did not answer within {TIMEOUT_SECONDS:g} seconds"
    return "could not be reached"
