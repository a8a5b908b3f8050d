"""The submissions in a folder or a zip, each read only when its turn comes."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from dojo.grader.batch.choosing import Found, files_in, listed, own_code
from dojo.grader.batch.helpers import answers_for, with_helpers
from dojo.grader.batch.names import Names
from dojo.grader.batch.notebooks import NOTEBOOK
from dojo.grader.batch.owners import Entry, is_from_course_site, with_owners
from dojo.grader.batch.tree import MAX_DEPTH, DiskNode, Node, Unusable, open_zip
from dojo.grader.errors import DojoError
from dojo.grader.quest.folder import Quest
from dojo.grader.quest.scaffold import RUNNER


class HandIn(Struct, kw_only=True):
    name: str  # under PATH, or under the folder that wraps everything in it
    student: str
    student_id: str = ""
    late: bool = False
    files: dict[str, bytes] = {}
    note: str = ""  # which file was graded, where dojo had to choose
    unusable: str = ""  # why there is nothing to grade


class Submissions:
    def __init__(self, nodes: list[Node], quest: Quest, names: Names) -> None:
        self._quest, self.names = quest, names
        groups = _by_student(with_owners(nodes))
        self._students = [part for group in groups for part in self._split(group)]

    def __len__(self) -> int:
        return len(self._students)

    def __iter__(self) -> Iterator[HandIn]:
        for entries in self._students:
            yield self._load(entries)

    def _split(self, entries: list[Entry]) -> list[list[Entry]]:
        """Grade loose files apart if none stands out: lab_1_7_kim.py only looks like Canvas's."""
        if len(entries) == 1 or not all(node.name.lower().endswith(".py") for node, _ in entries):
            return [entries]
        files = [found for entry in entries for found in files_in([entry], self.names)[0]]
        tied = answers_for(self._quest.manifest.files[0], files, self._quest)
        return [[Entry(found.node, found.owner)] for found in tied] if len(tied) > 1 else [entries]

    def _load(self, entries: list[Entry]) -> HandIn:
        node, owner = entries[0]
        submission = HandIn(
            name=node.name,
            student=owner.student,
            student_id=owner.student_id,
            late=any(entry.owner.late for entry in entries),
        )
        try:
            files, problems = files_in(entries, self.names)
            chosen = {
                wanted: self._choose(wanted, files, problems)
                for wanted in self._quest.manifest.files
            }
            submission.name = next(iter(chosen.values())).path[0]
            chosen, submission.files = with_helpers(chosen, files, self._quest)
            submission.late = any(found.owner.late for found in chosen.values())
        except Unusable as reason:
            submission.unusable = str(reason)
            return submission
        spare = [found for found in own_code(files, self._quest) if found not in chosen.values()]
        if spare:
            problems.insert(0, f"Left out {listed(spare)}.")
        if problems:
            submission.note = " ".join(
                [f"Graded {listed([*dict.fromkeys(chosen.values())])}.", *problems[:4]]
            )
        return submission

    def _choose(self, wanted: str, files: list[Found], problems: list[str]) -> Found:
        matches = answers_for(wanted, files, self._quest)
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise Unusable(f"Any of these could be {wanted}: {listed(matches)}. Keep one of them.")
        if problems:
            raise Unusable(problems[0])
        raise Unusable(
            f"It has no {wanted}, only {listed(files)}." if files else f"It has no {wanted}."
        )


@contextmanager
def open_submissions(path: Path, quest: Quest, encoding: str = "utf-8") -> Iterator[Submissions]:
    """`path` is a folder, a zip or one file of code. `encoding` is for names that give none."""
    file, names = None, Names(encoding)
    try:
        try:
            if path.is_dir():
                entries = _unwrapped(DiskNode(path.resolve(), True, names), quest)
            elif path.name.lower().endswith((".py", *NOTEBOOK)):
                entries = [DiskNode(path.resolve(), False, names)]
            else:
                file = io.FileIO(path)
                entries = _unwrapped(open_zip(file, path.name, names), quest)
        except Unusable as reason:
            raise DojoError(
                str(reason),
                next_step="Nothing was done. Download or make the zip again, "
                "or give dojo a folder with a .py file or a folder for each student.",
            ) from None
        if not entries:
            raise DojoError(
                f"There are no submissions in {path}.",
                next_step="Give a folder or zip that has a .py file or a folder for each student.",
            )
        yield Submissions(entries, quest, names)
    finally:
        if file:
            file.close()


def results_name(quest: Quest) -> str:
    """How the name of a folder of results starts, unless the teacher chooses another."""
    return f"grades-{quest.id}"


def _unwrapped(root: Node, quest: Quest) -> list[Node]:
    """What is in the root, or in the lone folder that wraps the class."""

    def inside(folder: Node) -> list[Node]:
        return [
            child
            for child in folder.children()
            if not (child.is_folder and child.name.startswith(results_name(quest)))
        ]

    top = entries = inside(root)
    for _ in range(MAX_DEPTH):
        work = [entry for entry in entries if _may_be_work(entry)]
        if len(work) != 1 or not work[0].is_folder or is_from_course_site(work[0]):
            break
        # The quest's own package holds one student's files.
        if any(name.startswith(f"{work[0].name}/") for name in quest.manifest.files):
            break
        beside = [entry for entry in entries if entry is not work[0]]
        entries = inside(work[0])
        if _is_a_class(entries, quest):
            return entries + beside
        entries += beside
    return top


def _may_be_work(entry: Node) -> bool:
    return entry.is_folder or entry.name.lower().endswith((".py", ".zip", *NOTEBOOK))


def _is_a_class(entries: list[Node], quest: Quest) -> bool:
    """Whether these are several students' work, rather than the files of one."""
    if any(map(is_from_course_site, entries)):
        return True
    names = {entry.name.lower() for entry in entries}
    own = {quest.id.lower(), *(path.lower().partition("/")[0] for path in quest.manifest.files)}
    given = ("test.py", RUNNER)
    work = [entry for entry in entries if _may_be_work(entry) and entry.name.lower() not in given]
    # A teacher's copy of the starter may lie beside the class, but no student has this many.
    return len(work) > (10 if names & own else 1)


def _by_student(entries: list[Entry]) -> list[list[Entry]]:
    """Canvas and Moodle give a student an entry for each thing that they handed in."""
    students: list[list[Entry]] = []
    known: dict[tuple[str, str], list[Entry]] = {}
    for entry in entries:
        owner = entry.owner
        key = owner.student, owner.student_id
        if owner.from_course_site and key in known:
            known[key].append(entry)
            continue
        students.append([entry])
        if owner.from_course_site:
            known[key] = students[-1]
    return students
