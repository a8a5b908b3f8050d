"""What a SyntaxError, or a file that is not Python text at all, means to a beginner."""

import re

from dojo.grader.language import N_

_NOT_PYTHON = {
    b"PK\x03\x04": N_("a Word document or a zip file"),
    b"{\\rtf": N_("a rich text (RTF) document"),
    b"%PDF": N_("a PDF document"),
    b"<!doctype html": N_("a web page"),
    b"<html": N_("a web page"),
}
# What each look-alike should be. Full-width punctuation is worked out by Unicode's own tables.
_MEANT = {
    **dict.fromkeys("“”„«»「」", N_('a straight quote (")')),
    **dict.fromkeys("‘’´′", N_("a straight quote (')")),
    **dict.fromkeys("–—−‐", N_("a minus sign (-)")),
    **dict.fromkeys("\xa0\u3000\u2002\u2003\u2009\u202f", N_("an ordinary space")),
    **dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff", N_("nothing, so delete it")),
    "。": N_("a full stop (.)"),
    "、": N_("a comma (,)"),
    "【": "[",
    "】": "]",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "×": "*",
}


class Unreadable(Exception):
    """Its arguments are a mistake's id and a message."""


def check_text(path: str, name: str) -> None:
    """Refuse what is not Python text. Python versions differ on bad bytes in a comment."""
    with open(path, "rb") as file:
        source = file.read()
    start = source[:200].lstrip().lower()
    for magic, kind in _NOT_PYTHON.items():
        if start.startswith(magic.lower()):
            raise Unreadable(
                "not-python", N_("{name} is {kind}, not Python code.").format(name=name, kind=kind)
            )
    if start.startswith(b"{") and b'"cell_type"' in source:
        raise Unreadable(
            "not-python", N_("{name} is a Jupyter notebook, not Python code.").format(name=name)
        )
    if b"\0" in source:
        raise Unreadable(
            "encoding",
            N_(
                "{name} is saved in an encoding that Python cannot read, such as UTF-16 "
                '("Unicode"). Save it as UTF-8.'
            ).format(name=name),
        )
    if not source.isascii() or b"coding" in start:
        from importlib.util import decode_source

        try:
            decode_source(source)
        except (SyntaxError, UnicodeError, LookupError):
            raise Unreadable(
                "encoding",
                N_(
                    "{name} is saved in an encoding that Python cannot read. Save it as UTF-8."
                ).format(name=name),
            ) from None


def explain(error: SyntaxError) -> tuple[str, int, str]:
    """The mistake's id, the line, and what is wrong there."""
    with open(error.filename or "", encoding="utf-8-sig", errors="replace") as file:
        lines = file.read().split("\n")
    number = max(1, min(error.lineno or 1, len(lines)))
    line = lines[number - 1]
    for fence, text in enumerate(lines, 1):
        # One in a docstring is indented, or comes before the error without having caused it.
        if (text.startswith("```") and fence >= number) or line.lstrip().startswith("```"):
            return (
                "markdown-fence",
                number if "```" in line else fence,
                N_("``` is a Markdown code fence, pasted in with the code. It is not Python."),
            )
    if line.lstrip().startswith((">>>", "!", "%", "$ ", "In [")):
        return "pasted-prompt", number, N_("this was pasted from a console or a notebook.")
    if re.match(r"\s*\d+[.:]?\s+[A-Za-z_#]", line):
        return (
            "syntax-error",
            number,
            N_("a line number was pasted in with the code. Delete each one."),
        )
    if entity := re.search(r"&(quot|lt|gt|nbsp|#\d+);", line):
        return (
            "typography",
            number,
            N_("{value} is HTML, pasted from a web page.").format(value=entity[0]),
        )
    if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return "syntax-error", number, N_("this marks a git merge conflict. Keep one version.")
    if look_alike := _look_alike(error.msg, line):
        return "typography", number, look_alike
    if isinstance(error, TabError):
        return "indentation", number, N_("the indentation mixes tabs and spaces.")
    if isinstance(error, IndentationError):
        return (
            "indentation",
            number,
            N_("the indentation is off ({error}).").format(error=error.msg),
        )
    if error.msg == "expected ':'":
        return "syntax-error", number, N_("a colon (:) is missing at the end of this line.")
    if "outside function" in error.msg or "outside loop" in error.msg:
        return (
            "indentation",
            number,
            N_("{error}. Indent it so that it is inside.").format(error=error.msg),
        )
    return (
        "syntax-error",
        number,
        N_("Python cannot read this line (SyntaxError: {error}).").format(error=error.msg),
    )


def _look_alike(complaint: str, line: str) -> str:
    import unicodedata

    for character in line:
        # Python names the character when it meets one outside a string.
        blamed = f"U+{ord(character):04X}" in complaint or (
            "unterminated" in complaint and character in "“”‘’"
        )
        if not blamed or character.isascii():
            continue
        plain = unicodedata.normalize("NFKC", character)
        meant = _MEANT.get(character) or (plain if plain.isascii() else "")
        name = unicodedata.name(character, "character").lower()
        if character in "“”‘’":
            name = N_("curly quote")
        if character.isprintable():
            message = N_("Python cannot read {value} ({kind}).").format(value=character, kind=name)
        else:
            message = N_("Python cannot read an invisible {name}.").format(name=name)
        return (
            N_("{message} It should be {meant} instead.").format(message=message, meant=meant)
            if meant
            else message
        )
    return ""
