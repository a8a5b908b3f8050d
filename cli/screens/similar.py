"""The screen of `dojo similar`, and its JSON."""

from collections.abc import Mapping, Sequence, Sized

from dojo.cli.screens.layout import Lines, one_line, say, show, wrap
from dojo.cli.screens.output import print_json
from dojo.grader import Quest
from dojo.grader.similar import CAUTION, Comparison, Pair

ROWS = 20
_TITLES = {
    "class": "Alike in the class",
    "earlier": "Like an answer from an earlier term",
    "solution": "Like one of the quest's own solutions",
}


def show_comparison(
    quest: Quest, comparison: Comparison, left_out: Mapping[str, str], full: bool
) -> None:
    def section(title: str, rows: Sequence[tuple[str, str]]) -> Lines:
        lines = ["", *wrap(title, bold=True)] if rows else []
        for lead, text in rows[: None if full else ROWS]:
            lines += wrap(one_line(text), lead=lead)
        return lines + ([f"  and {len(rows) - ROWS:,} more: add --full"] if cut(rows) else [])

    def cut(rows: Sequence[object]) -> bool:
        return not full and len(rows) > ROWS

    count = f"{comparison.answers:,} answer{'' if comparison.answers == 1 else 's'}"
    lines = wrap(f"{quest.manifest.title}: compared {count}", bold=True)
    if not comparison.pairs:
        lines += ["", "No pair stands out."]
    for kind, title in _TITLES.items():
        pairs = [pair for pair in comparison.pairs if pair.kind == kind]
        lines += section(title, [(f"{p.similarity:>6.0%}  ", f"{p.a} and {p.b}") for p in pairs])
    for title in dict.fromkeys(flag.title for flag in comparison.flags):
        flags = [flag for flag in comparison.flags if flag.title == title]
        lines += section(
            title,
            [("  ", f"{f.answer}, {f.file} line {f.line}: {', '.join(f.found)}") for f in flags],
        )
    for reason, names in comparison.doubts:
        listed = f"{', '.join(names[:ROWS])} and {len(names) - ROWS:,} more"
        lines += section(reason, [("  ", listed if cut(names) else ", ".join(names))])
    lines += section("Not compared", [("  ", f"{name}: {why}") for name, why in left_out.items()])
    show([*lines, "", *wrap(CAUTION)])


def print_comparison(comparison: Comparison, left_out: Mapping[str, str], full: bool) -> None:
    """The plain list names only students' work, so that a program can look each name up."""

    def records(*kinds: str) -> list[dict[str, object]]:
        return [_record(pair) for pair in comparison.pairs if pair.kind in kinds]

    pairs = records("class", "earlier")
    rest: dict[str, Sized] = {
        "solutions": records("solution"),
        "flags": comparison.flags,
        "too_short": comparison.too_short,
        "short": comparison.short,
        "like_most": comparison.like_most,
        "partly_read": comparison.partly_read,
        "not_compared": left_out,
    }
    print_json({"answers": comparison.answers, "pairs": pairs, **rest} if full else pairs)
    counts = [f"{name.replace('_', ' ')}: {len(found):,}" for name, found in rest.items() if found]
    if counts and not full:
        say(f"Not in this list ({', '.join(counts)}). To see them, add: --full", err=True)


def _record(pair: Pair) -> dict[str, object]:
    record: dict[str, object] = {"a": pair.a, "b": pair.b, "similarity": pair.similarity}
    return record | ({"earlier": True} if pair.kind == "earlier" else {})
