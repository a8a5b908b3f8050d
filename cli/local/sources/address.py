"""What a user typed as the place of some quests."""

import ipaddress
import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from dojo.grader import MANIFEST, MAX_BUNDLE_BYTES, DojoError, _

MOST_SECONDS = 300
MOST_SILENT_SECONDS = 30
_URL = re.compile(r"[a-zA-Z][\w+.-]*(://|::)")
_SSH = re.compile(r"\w[\w.-]*@\w[\w.-]*:")  # git@example.org:course/quests.git


class Address(NamedTuple):
    place: str  # a URL, or an absolute path
    quest: str = ""  # what came after #

    @property
    def shown(self) -> str:
        """Without the password or token that it may hold."""
        if not self.place.lower().startswith("http"):
            return self.place
        return self.without_login.partition("?")[0]

    @property
    def without_login(self) -> str:
        return re.sub(r"(?<=://)[^/]*@", "", self.place)

    @property
    def name(self) -> str:
        """The id of a quest that lies at the very top."""
        last = re.split(r"[/\\:]", unquote(self.shown).removesuffix("/.git").rstrip("/"))[-1]
        return re.sub(r"[^\w-]+", "-", re.sub(r"(?i)\.(git|zip)$", "", last)).strip("-") or "quest"

    def failure(self, reason: str, next_step: str = "") -> DojoError:
        return DojoError(
            _("Cannot get quests from {shown}: {reason}").format(shown=self.shown, reason=reason),
            next_step=next_step or _("Check the address and your connection. Nothing was changed."),
        )

    def too_large(self) -> DojoError:
        return self.failure(
            _("it is over the limit of {size} MB.").format(size=MAX_BUNDLE_BYTES // 10**6),
            _("Ask for a zip file or a repository that holds only the quests."),
        )


def address_in(text: str) -> Address | None:
    """None for a quest's id or an ordinary folder."""
    place, _mark, quest = (text, "", "") if os.path.exists(text) else text.partition("#")
    if _URL.match(place) or _SSH.match(place):
        address = Address(place, quest)
        require_safe(address, place)
        return address
    is_zip = place.lower().endswith(".zip") and not os.path.isdir(place)
    is_bare_repository = os.path.isfile(Path(place, "HEAD")) and os.path.isdir(Path(place, "refs"))
    if is_zip or (is_bare_repository and not Path(place, MANIFEST).exists()):
        return Address(str(Path(place).expanduser().absolute()), quest)
    return None


def require_safe(address: Address, url: str) -> None:
    """A quest is code that runs here, so nobody on the way may be able to change it."""
    if _SSH.match(url) and url.isprintable():
        return
    try:
        parts = urlsplit(url)
        scheme, host, _port = parts.scheme, parts.hostname or "", parts.port
    except ValueError:
        raise address.failure(_("that is not a valid address.")) from None
    if not url.isprintable() or parts.netloc.startswith("-") or host.startswith("-"):
        raise address.failure(_("that is not a valid address."))
    is_safe = scheme in ("https", "ssh", "file") or (scheme in ("http", "git") and _is_local(host))
    if not is_safe or not url.lower().startswith(f"{scheme}://"):
        raise address.failure(
            _("dojo does not fetch code over {scheme}.").format(scheme=scheme),
            _("Use an address that starts with https://"),
        )


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
