"""Bring the gettext catalogs up to date with the source, and compile them.

    python tools/catalogs.py [DOMAIN]

It then lists the texts that still need a translation, each with the file that says it.
"""

import ast
import io
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from dojo.grader.language import DOMAINS, ENGLISH, LANGUAGES

ROOT = Path(__file__).resolve().parent.parent
CATALOGS = ROOT / "grader" / "language" / "catalogs"
TRANSLATED = [lang for lang in LANGUAGES if lang != ENGLISH]

_IN_REPORTS = (
    *("grader/report/", "grader/judge/", "grader/standins/", "grader/processes/"),
    *("grader/boundary/", "grader/sandbox/", "grader/quest/helpers.py"),
    *("templates/report.html", "templates/run.html", "templates/feedback/"),
)
_MARKERS = {"_": 1, "N_": 1, "ngettext": 2}  # with the number of texts that each takes
_SOURCES = (
    *("cli/**/*.py", "grader/**/*.py", "server/**/*.py"),
    *("templates/**/*.html", "templates/student/*.j2", "templates/student/*.py"),
)
# A header needs dates. Real ones would change each catalog on each run.
_DATE = datetime(2027, 1, 1, tzinfo=UTC)

# A text, or its singular and plural.
English = str | tuple[str, ...]


@cache
def marked() -> dict[str, dict[English, str]]:
    """Each domain's texts, with the first file that says each."""
    texts: dict[str, dict[English, str]] = {domain: {} for domain in DOMAINS}
    for path in sorted(path for pattern in _SOURCES for path in ROOT.glob(pattern)):
        name = path.relative_to(ROOT)
        is_report = name.as_posix().startswith(_IN_REPORTS)
        for english in _in_python(path) if path.suffix == ".py" else _in_template(path):
            texts["reports" if is_report else "dojo"].setdefault(english, name.as_posix())
    for path in sorted(ROOT.glob("cli/commands/student/[a-z]*.py")):
        texts["dojo"].setdefault(_summary(path), path.relative_to(ROOT).as_posix())
    return texts


def _in_python(path: Path) -> Iterator[English]:
    """Babel's own reader does not look inside f-strings before Python 3.12."""
    source = path.read_bytes()
    if b"_(" not in source and b"ngettext(" not in source:
        return
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Call(ast.Name(marker), arguments) if marker in _MARKERS:
                given = arguments[: _MARKERS[marker]]
                if any(isinstance(one, ast.JoinedStr) for one in given):
                    sys.exit(f"{path}:{node.lineno}: An f-string cannot be translated.")
                if all(isinstance(one, ast.Constant) for one in given):
                    texts = tuple(map(ast.literal_eval, given))
                    yield texts if len(texts) > 1 else texts[0]


def _in_template(path: Path) -> Iterator[English]:
    found = extract_from_file("jinja2.ext:babel_extract", path, options={"silent": "false"})
    return (english for _line, english, _comments, _context in found)


def _summary(path: Path) -> str:
    """A command's line in `dojo --help`."""
    functions = (
        node for node in ast.parse(path.read_bytes()).body if type(node) is ast.FunctionDef
    )
    command = next(node for node in functions if node.name == "command")
    return (ast.get_docstring(command) or "").partition("\n")[0]


def read(lang: str, domain: str) -> Catalog:
    path = CATALOGS / lang / f"{domain}.po"
    return (
        read_po(io.BytesIO(path.read_bytes()), abort_invalid=True) if path.exists() else Catalog()
    )


def updated(lang: str, domain: str) -> Catalog:
    """The texts that are marked now, with the translations that they already have."""
    old = read(lang, domain)
    catalog = Catalog(
        locale=lang.replace("-", "_"),
        header_comment=f"# Model-translated. After an edit, run: python tools/catalogs.py {domain}",
        project="dojo",
        version=domain,
        msgid_bugs_address=" ",
        creation_date=_DATE,
        revision_date=_DATE,
        last_translator="model-translated",
        language_team="none",
        fuzzy=False,
    )
    for english in sorted(marked()[domain], key=_singular):
        known = old.get(english)
        same = known is not None and known.id == english
        catalog.add(english, known.string if same else None, flags=known.flags if same else ())
    return catalog


def untranslated(catalog: Catalog) -> list[English]:
    return [
        entry.id
        for entry in catalog
        if entry.id and (entry.fuzzy or not entry.string or not all(entry.string))
    ]


def compiled(catalog: Catalog) -> bytes:
    content = io.BytesIO()
    write_mo(content, catalog)
    return content.getvalue()


def save(catalog: Catalog, lang: str, domain: str) -> None:
    path = CATALOGS / lang / f"{domain}.po"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        write_po(file, catalog, width=0, no_location=True)
    path.with_suffix(".mo").write_bytes(compiled(read(lang, domain)))


def _singular(english: English) -> str:
    return english if isinstance(english, str) else english[0]


def main(domains: list[str]) -> None:
    if not set(domains) <= set(DOMAINS):
        sys.exit(f"The domains are: {', '.join(DOMAINS)}")
    for domain in domains or DOMAINS:
        lacking: dict[English, list[str]] = {}
        for lang in TRANSLATED:
            catalog = updated(lang, domain)
            save(catalog, lang, domain)
            for english in untranslated(catalog):
                lacking.setdefault(english, []).append(lang)
        for english, path in marked()[domain].items():
            if english in lacking:
                print(f"{path}: no {', '.join(lacking[english])} for {english!r}")


if __name__ == "__main__":
    main(sys.argv[1:])
