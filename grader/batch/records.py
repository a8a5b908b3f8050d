"""The folder of results: a spreadsheet, JSON Lines, and a feedback page for each student."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from dojo.grader.batch.results import Graded, mistake_titles
from dojo.grader.batch.submissions import results_name
from dojo.grader.errors import DojoError
from dojo.grader.language import ENGLISH, nearest_language, speaking
from dojo.grader.quest.folder import Quest
from dojo.grader.report.page import report_page
from dojo.grader.report.spreadsheet import BYTE_ORDER_MARK, Cell, csv_line
from dojo.grader.report.translating import Translator, translate_report, translator

GRADES, REPORTS, FEEDBACK = "grades.csv", "reports.jsonl", "feedback"
_UNFINISHED = ".unfinished"
_COLUMNS = ["submission", "student", "student_id", "late", "score", "mistakes", "error", "note"]
_LAST_COLUMNS = ["seed", "feedback page"]
# What Windows allows in no file's name, and what would disguise one.
_NOT_IN_A_NAME = re.compile(r'[\\/:*?"<>|\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|^[. -]')
_DEVICE = re.compile(r"(?i)^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))")


def make_folder(chosen: Path | None, quest: Quest) -> Path:
    """An empty folder, so that no earlier result and nothing else is written over."""
    if chosen:
        if _is_taken(chosen):
            raise DojoError(
                f"{chosen} already holds something, and dojo writes over nothing.",
                next_step="Give --out a new or empty folder.",
            )
        chosen.mkdir(parents=True, exist_ok=True)
        return chosen
    names = (Path(results_name(quest) + ending) for ending in _endings())
    folder = next(name for name in names if not _is_taken(name))
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise DojoError(
            f"Cannot make a folder for the results in {Path.cwd()}: {error.strerror}.",
            next_step="Choose another place with: --out FOLDER",
        ) from None
    return folder


def _is_taken(path: Path) -> bool:
    return path.exists() and (not path.is_dir() or any(path.iterdir()))


@contextmanager
def recording(
    folder: Path, quest: Quest, lang: str = ENGLISH
) -> Iterator[Callable[[Graded], None]]:
    """A function that writes one result. The two tables get their names once they are whole.

    Only the feedback pages are in `lang`.
    """
    translate = translator(quest, lang)
    categories = list(quest.manifest.categories)
    # A shared score can be forged, and whoever is handed the spreadsheet should know.
    mode = {"isolation": "shared"} if quest.manifest.isolation == "shared" else {}
    (folder / FEEDBACK).mkdir()
    tables = [folder / (name + _UNFINISHED) for name in (GRADES, REPORTS)]
    recorded = 0

    def record(result: Graded) -> None:
        nonlocal recorded
        recorded += 1
        with speaking(nearest_language(lang) or ENGLISH):
            page = "" if result.fault else _write_page(folder, result, translate)
        grades.write(csv_line([*_cells(result, categories), page, *mode.values()]))
        reports.write(result.json_line)

    try:
        with (
            # Each line goes out at once, so that even a killed run leaves what it had graded.
            open(tables[0], "x", buffering=1, encoding="utf-8", newline="") as grades,
            open(tables[1], "x", buffering=1, encoding="utf-8", newline="") as reports,
        ):
            grades.write(
                BYTE_ORDER_MARK + csv_line([*_COLUMNS, *categories, *_LAST_COLUMNS, *mode])
            )
            yield record
    except BaseException:
        # So that the same command can be given again once the cause is fixed.
        if not recorded:
            for table in tables:
                table.unlink(missing_ok=True)
            (folder / FEEDBACK).rmdir()
        raise
    # The spreadsheet is last, so that its name means that everything is there.
    for table in reversed(tables):
        table.rename(table.with_suffix(""))


def _cells(result: Graded, categories: list[str]) -> list[Cell]:
    submission, report = result.submission, result.report
    scores = {category.name: category.score for category in report.categories}
    return [
        submission.name,
        submission.student,
        submission.student_id,
        "late" if submission.late else "",
        report.score if result.graded else None,
        "; ".join(mistake_titles(report)),
        " ".join((report.error or "").split()),
        " ".join(
            [submission.note, *(f"Not run: {part.message}" for part in report.left_out)]
        ).strip(),
        *map(scores.get, categories),
        report.seed,
    ]


def _write_page(folder: Path, result: Graded, translate: Translator) -> str:
    submission, report = result.submission, translate_report(result.report, translate)
    page = report_page(report, submission.files, submission.student, submission.note)
    owner = "_".join(filter(None, [submission.student[:50], submission.student_id[:20]]))
    stem = _DEVICE.sub("_", _NOT_IN_A_NAME.sub("_", owner)) or "_"
    for ending in _endings():
        name = f"{FEEDBACK}/{stem}{ending}.html"
        try:
            with open(folder / name, "xb") as file:
                file.write(page.encode())
        except FileExistsError:
            continue
        break
    return name


def _endings() -> Iterator[str]:
    yield ""
    yield from (f"-{number}" for number in count(2))
