"""A real model behind an OpenAI-compatible endpoint. Only the command's process has its key."""

import ipaddress
import json
import os
import re
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from contextvars import copy_context
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

from dojo.grader.errors import DojoError
from dojo.grader.installing import install_command, packages_of_extra
from dojo.grader.language import N_, _
from dojo.grader.standins.received import reply_of

KEY_VARIABLE = "OPENAI_API_KEY"
# A shorter one is a word for a server that needs no key, such as "ollama", and a reply may use it.
_SHORTEST_KEY = 12
# The domain of each provider whose keys can be told by their look.
_ISSUERS = {
    "openai.com": r"sk-(proj|svcacct|admin)-|sk-\w*T3BlbkFJ",
    "anthropic.com": "sk-ant-",
    "openrouter.ai": "sk-or-",
    "groq.com": "gsk_",
    "x.ai": "xai-",
    "googleapis.com": "AIza",
}
_CONNECT_SECONDS = 10
_LONGEST_QUOTE = 300
_MALFORMED = (ValueError, TypeError, AttributeError, LookupError, OverflowError, RecursionError)
_URL_ADVICE = N_("Check --base-url. It usually ends in /v1, as in http://localhost:11434/v1")


class Endpoint:
    def __init__(self, base_url: str, model: str, key: str) -> None:
        self._url = base_url = base_url.strip().rstrip("/").removesuffix("/chat/completions")
        self._model = model
        self._key = key = key.strip()
        local = _is_local(base_url)
        self._withheld = _reason_to_withhold(key, base_url) if key and not local else None
        if not (key.isascii() and key.isprintable()):
            raise DojoError(
                _("{key_variable} has a character in it that no key has.").format(
                    key_variable=KEY_VARIABLE
                ),
                next_step=_("Copy the key again, and set the variable to it alone."),
            )
        try:
            import openai
        except ImportError:
            raise DojoError(
                _("A real model needs the openai package, which is not installed."),
                next_step=_("To install, run: {command}").format(
                    command=install_command(packages_of_extra("openai"))
                ),
            ) from None
        # A local server needs no key, but the package insists on one.
        sent = "none" if self._withheld or not key else key
        self._deadline = 0.0
        try:
            # A proxy cannot reach this machine's own servers, and would see the key.
            http = openai.DefaultHttpxClient(
                trust_env=not local, event_hooks={"response": [self._forbid_long_wait]}
            )
        except Exception as error:
            # Its message may quote a password, and its class depends on the package's version.
            raise DojoError(
                _(
                    "The proxy or the certificates that your environment names cannot be used "
                    "({name})."
                ).format(name=type(error).__name__),
                next_step=_(
                    "Check ALL_PROXY, HTTPS_PROXY, HTTP_PROXY and SSL_CERT_FILE. A proxy starts "
                    "with http:// or socks5://, which needs: {command}"
                ).format(command=install_command(["socksio"])),
            ) from None
        self._client = openai.OpenAI(base_url=base_url, api_key=sent, http_client=http)

    def ask(self, body: dict[str, Any], seconds: float) -> dict[str, Any]:
        """Return the response, which is a chat completion.

        Raises TimeoutError when the seconds run out, and DojoError for any other failure.
        """
        try:
            json.dumps(body, allow_nan=False)
        except ValueError:
            raise DojoError(
                _("The request holds nan or infinity, which cannot be sent as JSON."),
                next_step=_("Look at the numbers that your code passes to create()."),
            ) from None
        self._deadline = time.monotonic() + seconds
        answer: Future[dict[str, Any]] = Future()

        def work() -> None:
            try:
                answer.set_result(self._post(body, seconds))
            except Exception as error:
                answer.set_exception(error)

        # The package's timeout is for each read. Retries, or a reply that trickles, outlast it.
        threading.Thread(target=copy_context().run, args=[work], daemon=True).start()
        return answer.result(seconds)

    def _forbid_long_wait(self, response: Any) -> None:
        """The package retries as the server asks. If the run would end first, say why at once."""
        if time.monotonic() + _asked_wait(response.headers) > self._deadline:
            response.headers["x-should-retry"] = "false"

    def _post(self, body: dict[str, Any], seconds: float) -> dict[str, Any]:
        import openai

        timeout = openai.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))
        try:
            # What is in `extra_body` is sent as it is, and takes the place of `messages`.
            raw = self._client.chat.completions.with_raw_response.create(
                model=self._model, messages=[], extra_body=body, timeout=timeout
            )
            return self._read(raw.content)
        except openai.APIStatusError as error:
            raise self._refusal(error.status_code, error.code, error.body) from None
        except openai.APIConnectionError as error:
            cause = error.__cause__ or error
            if isinstance(error, openai.APITimeoutError) and "Connect" not in type(cause).__name__:
                raise TimeoutError from None
            raise DojoError(
                _("Nothing answers at {url}: {cause}").format(
                    url=self._url, cause=self._quote(cause)
                ),
                next_step=_("Check that the server is running.") + f" {_(_URL_ADVICE)}",
            ) from None
        except UnicodeEncodeError:
            raise DojoError(
                _("A message has half of a character in it, which cannot be sent."),
                next_step=_("Look for text that was decoded with the wrong encoding."),
            ) from None
        except (openai.OpenAIError, *_MALFORMED):
            raise DojoError(
                _("What {url} sent back is not a chat completion.").format(url=self._url),
                next_step=_(_URL_ADVICE),
            ) from None

    def _read(self, content: bytes) -> dict[str, Any]:
        text = json.dumps(json.loads(content))
        if len(self._key) >= _SHORTEST_KEY:
            text = text.replace(json.dumps(self._key)[1:-1], "[your key]")
        response: dict[str, Any] = json.loads(text)
        # A gateway that has begun to answer can no longer change its status.
        choice = (response.get("choices") or [{}])[0]
        error = response.get("error") or choice.get("error")
        if error or choice.get("finish_reason") == "error":
            code = str(error.get("code")) if isinstance(error, dict) else ""
            raise self._refusal(int(code) if code.isdecimal() else 200, code, error)
        reply_of(response)
        for call in choice["message"].get("tool_calls") or ():
            # The one repair: student code is taught that these are text, as the format says.
            if isinstance(arguments := call["function"].get("arguments"), dict):
                call["function"]["arguments"] = json.dumps(arguments, ensure_ascii=False)
        return response

    def _refusal(self, status: int, code: str | None, body: object) -> DojoError:
        said = (
            _("It said: {status} {body}")
            .format(status=status, body=self._quote(_detail(body)))
            .rstrip()
        )
        if status in (401, 403):
            problem = (
                _("{url} refused your key.")
                if self._key and not self._withheld
                else _("{url} needs a key.")
            )
            step = _(
                "Set the environment variable {key_variable} to a key for this endpoint."
            ).format(key_variable=KEY_VARIABLE)
            step = self._withheld or step
        elif status == 402 or code == "insufficient_quota":
            problem, step = (
                _("{url} says that your quota is used up."),
                _("Add credit, or use a local model."),
            )
        elif status == 429:
            problem, step = (
                _("{url} says that you have hit its rate limit."),
                _("Wait a minute, then try again."),
            )
        elif status == 404:
            problem = _("{url} has no model {model}, or no chat API.")
            step = _("Check --model.") + f" {_(_URL_ADVICE)}"
        elif status >= 500 or status == 200:
            problem, step = (
                _("{url} failed."),
                _("That is the server's fault. Try again, or read its log."),
            )
        else:
            problem = _("{url} refused the request.")
            step = _("Check --model, and that this model can use tools if the quest needs them.")
        problem = problem.format(url=self._url, model=self._model)
        return DojoError(f"{problem}\n{said}", next_step=step)

    def _quote(self, said: object) -> str:
        text = str(said).replace(self._key, "[your key]") if self._key else str(said)
        return " ".join(text.split())[:_LONGEST_QUOTE]


def _reason_to_withhold(key: str, url: str) -> str | None:
    """A key that was set for one provider is still set when its owner tries another."""
    parts = urlsplit(url)
    if parts.scheme != "https":
        return _("Use an https:// address. dojo sends no key across a network unencrypted.")
    issuer = next((domain for domain, look in _ISSUERS.items() if re.match(look, key)), None)
    is_chosen = f"{os.environ.get('OPENAI_BASE_URL', '').strip()}/".startswith(
        f"https://{parts.netloc}/"
    )
    if not issuer or is_chosen or f".{parts.hostname}".endswith(f".{issuer}"):
        return None
    return _(
        "Your key is for {issuer}, so dojo did not send it. Set {key_variable} to a key for this "
        "endpoint. To send it anyway, set OPENAI_BASE_URL to this address."
    ).format(issuer=issuer, key_variable=KEY_VARIABLE)


def _asked_wait(headers: Mapping[str, str]) -> float:
    """In seconds. A server gives milliseconds, seconds or a date."""
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError, OverflowError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return 0


def _is_local(url: str) -> bool:
    """Whether the address is this machine's. Refuses what is not an address."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or parts.username or parts.query or not url.isprintable() or " " in url:
        raise DojoError(
            _("--base-url must be an http:// or https:// address, with no key or password in it."),
            next_step=_(_URL_ADVICE),
        )
    try:
        return ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        return parts.hostname == "localhost"


def _detail(body: object) -> object:
    """The words of an error. Gemini wraps them in a list, and OpenRouter adds its provider's."""
    if isinstance(body, list) and body:
        return _detail(body[0])
    if not isinstance(body, dict):
        return body or ""
    words = _detail(body.get("message") or body.get("detail") or body.get("error")) or body or ""
    more = body.get("metadata")
    return f"{words}: {more['raw']}" if isinstance(more, dict) and "raw" in more else words
