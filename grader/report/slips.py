"""The slips that an exception's own words give away, in any quest."""

import keyword
import re
import sys
from collections.abc import Iterable

from dojo.grader.language import N_

_PLAIN = "NoneType|str|int|float|bool|list|tuple|dict|set|bytes"
_OF_A_REPLY = r"ChatCompletion\w*|Choice\w*|Function|CompletionUsage"
_UNKNOWN_NAME = re.compile(r"NameError: name '(\w{1,80})' is not defined")
_BRACES = re.compile(r"\{[A-Za-z_][\w.\[\]'\"()]{0,60}\}")
# The first that fits an exception's "Kind: text" names the mistake.
_SIGNS = {
    "variable-not-set": r"UnboundLocalError",
    "reply-read-as-dict": (
        rf"(TypeError|AttributeError): '({_OF_A_REPLY})' object "
        r"(is not subscriptable|has no attribute 'get')"
    ),
    "dict-read-with-dot": r"AttributeError: 'dict' object has no attribute '(?!append|add)",
    "arguments-not-parsed": r"TypeError: .*argument after \*\* must be a mapping, not str",
}
# These say less, and bad input can cause them too, so they name only a crash.
_KINDS = {
    "no-such-field": rf"AttributeError: '({_OF_A_REPLY})' object has no attribute",
    "value-is-none": r"(AttributeError|TypeError): .*NoneType",
    "call-does-not-fit": (
        r"TypeError: \S+\(\) (missing \d+ required|takes .* given|got an unexpected keyword)"
    ),
    "text-plus-value": r"TypeError: can only concatenate str",
    "wrong-unpacking": r"ValueError: (too many|not enough) values to unpack",
    "missing-key": r"KeyError",
}
# Bad input is plain data, so it cannot cause these.
_NOT_FROM_INPUT = re.compile(
    rf"NameError|UnboundLocalError|AttributeError: module "
    rf"|(AttributeError|TypeError): '(?!({_PLAIN})')\w+' object (has no attribute|is not)"
    r"|TypeError: '\w+' object is not callable"
)


def slip_behind(summary: str) -> str | None:
    """The id of the mistake, for an exception that reads "Kind: text"."""
    if unknown := _UNKNOWN_NAME.match(summary):
        return "missing-import" if unknown[1] in sys.stdlib_module_names else "unknown-name"
    return next((id for id, sign in _SIGNS.items() if re.match(sign, summary)), None)


def kind_of_crash(summary: str) -> str | None:
    kinds = (id for id, sign in _KINDS.items() if re.match(sign, summary))
    return slip_behind(summary) or next(kinds, None)


def is_surely_a_bug(summary: str) -> bool:
    return bool(_NOT_FROM_INPUT.match(summary))


def unfilled(texts: Iterable[str], expected: str, sources: Iterable[bytes]) -> str | None:
    """The first `{name}` that came from the student's files into a text just as it was written."""
    written = set(_BRACES.findall(b"\n".join(sources)[:50_000].decode(errors="replace")))
    sent = (braces for text in texts for braces in _BRACES.findall(text))
    return next((each for each in sent if each in written and each not in expected), None)


def with_suggestion(summary: str, sources: Iterable[bytes]) -> str:
    """For a misspelled name, add the nearest one in the student's files."""
    unknown = _UNKNOWN_NAME.fullmatch(summary)
    if not unknown or unknown[1] in sys.stdlib_module_names:
        return summary
    import difflib

    code = re.sub(rb"""#.*|"[^"\n]*"|'[^'\n]*'|\.\w+""", b" ", b"\n".join(sources)[:50_000])
    names = {name.decode() for name in re.findall(rb"\b[A-Za-z_]\w{0,79}\b", code)}
    names = (names - {unknown[1], *keyword.kwlist}) | {"None", "True", "False"}
    near = difflib.get_close_matches(unknown[1], sorted(names), n=1, cutoff=0.75)
    if not near:
        return summary
    return N_("NameError: name '{name}' is not defined. Did you mean {near_name}?").format(
        name=unknown[1], near_name=near[0]
    )
