"""Reading a class list as Canvas, Moodle or a spreadsheet saves it."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from dojo.grader import DojoError
from dojo.server.people.roster_headers import columns_by_role
from dojo.server.people.roster_table import Sheet, Table, sheets_in

MAX_TITLE_ROWS = 50
MAX_FIELD_LENGTH = 200
MAX_SECTION_LENGTH = 600
NO_ADDRESS = "It has no email address."
CALLED = {
    "name": "name",
    "email": "address",
    "section": "section",
    "login": "login",
    "sis_id": "student number",
    "canvas_id": "Canvas ID",
}

_ADDRESS = re.compile(r'[^\s@<>(),;:"]+@[^\s@<>(),;:".]+(\.[^\s@<>(),;:".]+)+')
_FAMILY_NAME_FIRST = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]+")
_UNNAMED_SHEET = re.compile(
    r"(sheet|工作表|แผ่นงาน|ชีต|シート|시트|tabelle|feuil|feuille|hoja|planilha|foglio|лист) ?\d*",
    re.I,
)
_FIX = "Fix the file and import it again. Nothing was imported."


class RosterRow(NamedTuple):
    line: int
    name: str
    email: str  # lower case; "" only where there is a canvas_id or a login
    canvas_id: str = ""
    sis_id: str = ""
    login: str = ""
    section: str = ""
    sheet: str = ""  # only where a workbook has several

    @property
    def key(self) -> str:
        """What a teacher calls this row. No other in the roster has the same."""
        return self.email or self.login.lower() or self.canvas_id


class Skipped(NamedTuple):
    line: int  # 0 for a whole sheet
    name: str
    reason: str
    sheet: str = ""

    @property
    def place(self) -> str:
        return _place(self.sheet, self.line)


class Roster(NamedTuple):
    rows: list[RosterRow]  # no two share an email, a canvas_id or a login
    skipped: list[Skipped]


class _NoHeader(DojoError):
    pass


class _Header(NamedTuple):
    cells: list[str]
    columns: dict[str, int]
    canvas: bool


def read_roster(content: bytes, filename: str) -> Roster:
    """The students in a file. `filename` is only for messages."""
    sheets = sheets_in(content, filename)
    roster = Roster([], [])
    lists, unread = [], []
    for sheet in sheets:
        if sheet.hidden:
            roster.skipped.append(Skipped(0, "", "It is hidden.", sheet.title))
            continue
        source = f"{filename}, sheet {sheet.title}" if len(sheets) > 1 else filename
        try:
            lists.append((sheet, source, *_find_header(sheet.readings, source)))
        except _NoHeader as fault:
            unread.append(fault)
            reason = f"It is no list of students: {fault.message.removeprefix(f'{source}: ')}"
            roster.skipped.append(Skipped(0, "", reason, sheet.title))
    if unread and not lists:
        raise max(unread, key=lambda fault: "has no column" in fault.message)
    seen: dict[tuple[str, str], RosterRow] = {}
    listed = [list(_rows(header, table, source)) for _, source, header, table in lists]
    sections = _sections_by_sheet([sheet for sheet, *_ in lists], listed)
    for (sheet, source, header, _), rows in zip(lists, listed, strict=True):
        for row in rows:
            if len(lists) > 1:
                row = row._replace(sheet=sheet.title, section=row.section or sections[row.key])
            if reason := _unusable(row, header) or _repeated(row, seen, source):
                name = row.name[:MAX_FIELD_LENGTH]
                roster.skipped.append(Skipped(row.line, name, reason, row.sheet))
            else:
                roster.rows.append(row)
    if not roster.rows:
        why = "".join(f" {one.place}: {one.reason}" for one in roster.skipped[:3])
        raise DojoError(f"{filename} has no students under its header.{why}", next_step=_FIX)
    return roster


def problem_with(row: RosterRow) -> str:
    """Why these cannot be a student's details, or ""."""
    for field, called in CALLED.items():
        # Canvas puts all of a student's sections in one cell.
        limit = MAX_SECTION_LENGTH if field == "section" else MAX_FIELD_LENGTH
        if (length := len(getattr(row, field))) > limit:
            return f"The {called} has {length:,} characters, and the limit is {limit}."
    if row.email and not _ADDRESS.fullmatch(row.email):
        return f"{row.email!r} is not an email address."
    if not row.key:
        return NO_ADDRESS
    return "" if row.name else "It has no name."


def plain_address(typed: str) -> str:
    """Mail programs copy an address as "Name <address>;" or as a mailto: link."""
    # A Chinese or Japanese keyboard types wide signs.
    narrow = unicodedata.normalize("NFKC", typed).replace("\u3002", ".")
    return re.sub(r"^[^<@]*<|^mailto:", "", narrow.lower()).rstrip(">;,")


def _place(sheet: str, line: int) -> str:
    if not sheet:
        return f"Line {line}"
    return f"Sheet {sheet}, line {line}" if line else f"Sheet {sheet}"


def _sections_by_sheet(sheets: list[Sheet], listed: list[list[RosterRow]]) -> dict[str, str]:
    """By a row's key, the name of its smallest sheet: a larger one may list the whole class."""
    sections: dict[str, str] = {}
    for sheet, rows in sorted(zip(sheets, listed, strict=True), key=lambda pair: len(pair[1])):
        title = "" if _UNNAMED_SHEET.fullmatch(sheet.title) else sheet.title
        sections |= {row.key: sections.get(row.key) or title for row in rows}
    return sections


def _rows(header: _Header, table: Table, filename: str) -> Iterator[RosterRow]:
    started = False
    for line, cells in table:
        if not any(cells) or cells == header.cells:
            continue
        if any(cells[len(header.cells) :]):
            raise DojoError(
                f"{filename}, line {line}: there are more cells than headers. "
                "A name with a comma in it needs quotation marks around it.",
                next_step=_FIX,
            )
        row = _student(line, cells, header)
        # Under its header Canvas has rows about the assignments, such as Points Possible.
        started = started or not header.canvas or any(row[2:])
        if started:
            yield row


def _find_header(tables: list[Table], filename: str) -> tuple[_Header, Table]:
    """The first row that heads a name and a way to tell students apart, and the rows below."""
    nearest, most = "no line names the columns", 0
    next_step = "Put a row of headers above the students, such as: name,email"
    faults = []
    for table in tables:
        try:
            for line, cells in islice(table, MAX_TITLE_ROWS + 1):
                found = columns_by_role(cells)
                canvas = "canvas_login" in found or (
                    found.get("full") == [0] and found.get("id") == [1] and "email" not in found
                )
                named = found.keys() & {"full", "name"} or found.keys() >= {"first", "last"}
                if named and (canvas or found.keys() & {"email", "login"}):
                    break
                if len(found) > most:
                    missing = "email addresses" if named else "whole names"
                    headers = ", ".join(filter(None, cells))[:MAX_FIELD_LENGTH]
                    nearest = f"line {line} has no column of {missing} (it has: {headers})"
                    header = "email" if named else "name"
                    next_step = (
                        f"Add that column, or if it is there, change its header to: {header}"
                    )
                    most = len(found)
            else:
                continue
        except DojoError as fault:
            # With the wrong separator a sound file can look broken, so try the others first.
            faults.append(fault)
            continue
        for role in found.keys() - {"group", "section"}:
            if len(found[role]) > 1:
                one, other = (cells[position] for position in found[role][:2])
                raise DojoError(
                    f"{filename}, line {line}: the columns {one!r} and {other!r} "
                    "seem to hold the same thing.",
                    next_step="Delete or rename the one that dojo should ignore.",
                )
        return _Header(cells, {role: places[0] for role, places in found.items()}, canvas), table
    if faults:
        raise faults[0]
    raise _NoHeader(f"{filename}: {nearest}.", next_step=next_step)


def _student(line: int, cells: list[str], header: _Header) -> RosterRow:
    values = {role: cells[place] for role, place in header.columns.items() if place < len(cells)}

    def value(*roles: str) -> str:
        return next((values[role] for role in roles if values.get(role)), "")

    login = value("canvas_login", "login")
    address = value("email") or (login if _ADDRESS.fullmatch(login) else "")
    return RosterRow(
        line=line,
        name=_name(value("full"), value("name"), value("first"), value("last"), header.canvas),
        email=plain_address(address),
        canvas_id=_number(value("canvas_id", "id") if header.canvas else value("canvas_id")),
        sis_id=_number(value("sis_id") if header.canvas else value("sis_id", "id")),
        login=login,
        section=value("section", "group"),
    )


def _number(cell: str) -> str:
    """An id that a spreadsheet took for a quantity. One saved as 6.7E+11 has lost its digits."""
    return re.sub(r"^(\d+)[.,]0+$|^\d(?:[.,]\d+)?E\+\d+$", r"\1", cell)


def _name(full: str, either: str, first: str, last: str, canvas: bool) -> str:
    """A name in the order in which its owner writes it."""
    suffix = ""
    if full and canvas and "," in full:
        last, first, *rest = (part.strip() for part in full.split(","))
        suffix = "".join(f", {part}" for part in rest)
    elif full:
        return full
    elif either and not (first and last):
        half = first or last
        if f" {half} " in f" {either} " or not half:
            return either
        first, last = first or either, last or either
    if _FAMILY_NAME_FIRST.fullmatch(last + first):
        return last + first
    return f"{first} {last}".strip() + suffix


def _unusable(row: RosterRow, header: _Header) -> str:
    """Why a row is not a student, or ""."""
    made_up_login = re.fullmatch("[0-9a-f]{40}", row.login)
    if header.canvas and not row.sis_id and (made_up_login or row.name == "Test Student"):
        return "This is Canvas's test student."
    return problem_with(row)


def _repeated(row: RosterRow, seen: dict[tuple[str, str], RosterRow], filename: str) -> str:
    """Why a row adds nobody new, or "". Two people with one identity stop the import."""
    identities = {"email address": row.email, "Canvas ID": row.canvas_id, "login": row.login}
    for kind, identity in identities.items():
        earlier = seen.setdefault((kind, identity.lower()), row) if identity else row
        if earlier is row:
            continue
        place = f"line {earlier.line}" + (f" of sheet {earlier.sheet}" if earlier.sheet else "")
        if earlier.name.casefold() == row.name.casefold() and earlier.email == row.email:
            return f"It repeats {place}."
        raise DojoError(
            f"{filename}, line {row.line}: {row.name} has the same {kind} as "
            f"{earlier.name} on {place} ({identity}).",
            next_step=_FIX,
        )
    return ""
