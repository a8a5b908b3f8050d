"""A class of 10,000 beside one of 100: python benchmarks/class_size.py --help"""

import random
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import click
import psutil
from bench import CORPUS, QUEST_63, require
from class_rig import SETUPS, Rig, classes, machine, post_form, running, setups_argument
from measure import HEADER, Row, interleaved, milliseconds
from sqlalchemy import func, insert, select, text

from dojo.grader.judge.client import Grader
from dojo.grader.quest.catalog import find_quest
from dojo.grader.report.model import Report
from dojo.server.app import create_app
from dojo.server.courses import quests
from dojo.server.courses.classroom import new_course
from dojo.server.grading import dashboard, standings, submissions
from dojo.server.people import accounts, staff
from dojo.server.site import Site
from dojo.server.store import schema
from dojo.server.store.blobs import pack_files, pack_report
from dojo.server.web.rendering import ROWS

EACH = 50  # submissions of a student
SMALL = 100
ROUNDS = 21
# These do work for each student: the export is measured apart, and no regrade is made here.
NOT_PAGES = ("<form>", "regrade_id", "<secret>", "/solution", ".zip")


def real_work() -> list[tuple[bytes, Report]]:
    paths = [*sorted(CORPUS.glob("wrong/*.py"))[::3], CORPUS / "right" / "recursive.py"]
    with Grader(find_quest(QUEST_63)) as grader:
        files = [{"problem.py": path.read_bytes()} for path in paths]
        return [(pack_files(one), grader.grade(one, 1)) for one in files]


def fill(rig: Rig, size: int, work: list[tuple[bytes, Report]]) -> classes.Caller:
    """Store graded work directly, as grading it would take hours. Returns the last student."""
    rng, offered = random.Random(rig.scope.course_id), quests.list_quests(rig.scope)
    samples = [(files, report, pack_report(report)) for files, report in work]
    invitations = classes.enrol(rig.scope, size)
    tallies: defaultdict[str, standings.Tally] = defaultdict(Counter)
    number = rig.scope.value(select(func.max(schema.submissions.c.id))) or 0
    term = time.time() - 90 * 86_400
    for start in range(0, size, 100):
        rows: defaultdict[str, list[dict]] = defaultdict(list)
        for student in invitations[start : start + 100]:
            attempts = defaultdict(list)
            for turn in range(EACH):
                number += 1
                quest, (files, report, packed) = offered[turn % len(offered)], rng.choice(samples)
                moment, whose = (
                    term + number,
                    {
                        "course_id": rig.scope.course_id,
                        "student_id": student.id,
                        "quest_id": quest.id,
                    },
                )
                both = {"id": number, "score": report.score}
                rows["submissions"].append(
                    dict(
                        whose,
                        **both,
                        receipt=rng.randbytes(8).hex(),
                        key=str(turn),
                        submitted_at=moment,
                        state="graded",
                        result_id=number,
                        rules=quest.rules,
                        files=files,
                    )
                )
                rows["results"].append(
                    dict(
                        both,
                        submission_id=number,
                        release_id=quest.release_id,
                        graded_at=moment,
                        mistakes=report.mistakes,
                        report=packed,
                    )
                )
                attempts[quest.id].append(
                    standings.Attempt(moment, number, report.score, report.mistakes)
                )
                tallies[quest.id]["rules", quest.rules] += 1
            for quest_id, made in attempts.items():
                standing, whose = (
                    standings.standing_after(made),
                    {
                        "course_id": rig.scope.course_id,
                        "student_id": student.id,
                        "quest_id": quest_id,
                    },
                )
                rows["standings"].append(whose | standing._asdict())
                rows["diagnoses"] += [whose | {"mistake": name} for name in standing.mistakes]
                tallies[quest_id].update(standings.tally_of(standing))
        with rig.scope.write() as connection:
            for table, batch in rows.items():
                connection.execute(insert(getattr(schema, table)), batch)
    with rig.scope.write() as connection:
        for quest_id, tally in tallies.items():
            standings.add_tally(connection, rig.scope.course_id, quest_id, tally)
        if not rig.scope.db.is_sqlite:
            for table in ("submissions", "results"):
                connection.execute(select(func.setval(f"{table}_id_seq", number)))
            connection.exec_driver_sql("ANALYZE")  # as autovacuum would have, over a term
    caller = classes.Caller(rig.server.url, classes.sign_in(rig.scope, invitations[-1])[1])
    post_form(caller, "/sign-in", code=invitations[-1].code)
    return caller


def _get(caller: classes.Caller, path: str) -> float:
    started = time.perf_counter()
    reply = caller.get(path, allow_redirects=False)
    require(reply.status_code == 200, f"{path} was answered with {reply.status_code}")
    return (time.perf_counter() - started) * 1000


def timings(rig: Rig, student: classes.Caller, size: int) -> dict[str, Callable[[], float]]:
    """A way to time each page that the application has, and submitting."""
    teacher = classes.Caller(rig.server.url)
    post_form(teacher, accounts.new_teacher_link(rig.scope))
    [latest] = submissions.list_submissions(rig.scope, size=1).items
    values = {
        "quest_id": QUEST_63,
        "student_id": latest.student_id,
        "submission_id": latest.id,
        "receipt": latest.receipt,
        "staff_id": staff.staff_named(rig.scope).id,
        "name": "problem.py",
        "track": "first",
    }
    routes = create_app(Site(rig.scope.db, rig.folder)).url_map
    found: dict[str, Callable[[], float]] = {}
    for rule in routes.iter_rules():
        caller = {"web.teacher": teacher, "web.student": student, "api": student}.get(
            rule.endpoint.rpartition(".")[0]
        )
        if caller and "GET" in rule.methods and not any(part in rule.rule for part in NOT_PAGES):
            path = rule.build({name: values[name] for name in rule.arguments})[1]
            found[re.sub(r"<(\w+:)?(\w+)>", "…", rule.rule)] = partial(_get, caller, path)
    [summary] = dashboard.summaries(rig.scope, [quests.get_quest(rig.scope, QUEST_63)])
    commonest = summary.mistakes[0].id
    for name, path in {
        "/teacher/, last page": f"/teacher/?page={size // ROWS}",
        "/teacher/, one student found": f"/teacher/?q={latest.student_name}",
        "/teacher/quests/…, one mistake": f"/teacher/quests/{QUEST_63}?mistake={commonest}",
    }.items():
        found[name] = partial(_get, teacher, path)
    quest, source = find_quest(QUEST_63), (CORPUS / "right" / "recursive.py").read_bytes()

    def receipt() -> float:
        started = time.perf_counter()
        reply = student.submit(source, quest).json()
        elapsed = (time.perf_counter() - started) * 1000
        require(student.verdict(reply["receipt"])["score"] == 100, "a right answer failed")
        return elapsed

    found["submit, to the receipt"] = receipt
    found["submit, to the verdict"] = partial(milliseconds, partial(student.graded, source, quest))
    return found


def export_megabytes(rig: Rig, size: int) -> float:
    with (rig.folder / "grades.csv").open("w+b") as output:
        process = rig.server.dojo.start(
            "class", "grades", "--course", "main", "--data", rig.server.data, stdout=output
        )
        peak = 0
        while process.poll() is None:
            peak = max(peak, psutil.Process(process.pid).memory_info().rss)
            time.sleep(0.01)
        output.seek(0)
        require(len(output.readlines()) == size + 1, "the export left students out")
    return peak / 1e6


def stored_kilobytes(rig: Rig) -> float:
    """For each submission, with its result, its indexes and its share of the rest."""
    query = "SELECT pg_database_size(current_database())"
    if rig.scope.db.is_sqlite:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return (
        rig.scope.value(text(query))
        / rig.scope.value(select(func.count()).select_from(schema.submissions))
        / 1000
    )


def fill_courses(
    rig: Rig, size: int, courses: int, work: list[tuple[bytes, Report]]
) -> classes.Caller:
    """Courses of one size. The first is the one that is timed, so its work is the oldest."""
    caller = fill(rig, size, work)
    for number in range(1, courses):
        fill(replace(rig, scope=new_course(rig.scope.db, f"course-{number}", "Other")), size, work)
    return caller


def compare(setup: str, size: int, courses: int, work: list[tuple[bytes, Report]]) -> Iterator[Row]:
    with ExitStack() as stack:
        sides = [(stack.enter_context(running(setup)), students) for students in (size, SMALL)]
        large, small = (
            timings(rig, fill_courses(rig, students, count, work), students)
            for (rig, students), count in zip(sides, (courses, 1), strict=True)
        )
        for name in large:
            ours, theirs = interleaved(large[name], small[name], rounds=ROUNDS)
            yield Row(f"{setup}: {name}", ours, f"{SMALL} students", theirs, at_most=2)
        ours, theirs = (export_megabytes(*side) for side in sides)
        yield Row(f"{setup}: memory of the export", ours, f"{SMALL} students", theirs, "MB", 1.25)
        ours, theirs = (stored_kilobytes(rig) for rig, _ in sides)
        yield Row(f"{setup}: disk for a submission", ours, f"{SMALL} students", theirs, "kB")


@click.command()
@setups_argument
@click.option("--students", type=click.IntRange(SMALL, 100_000), default=10_000)
@click.option(
    "--courses", type=click.IntRange(1, 100), default=1, help="Divide them among so many."
)
def main(setups: tuple[str, ...], students: int, courses: int) -> None:
    """Time every page and submitting, in two classes where each student has 50 submissions.

    The full size needs 3 GB of disk. The exit status is 1 if anything takes over twice as long
    in the large class.
    """
    if students // courses < SMALL:
        raise click.UsageError(f"Each course needs at least {SMALL} students.")
    print(f"{machine()}, {students:,} students, {students * EACH:,} submissions")
    print(f"Courses: {courses}\n\n{HEADER}")
    work, met = real_work(), True
    for setup in setups or SETUPS:
        for row in compare(setup, students // courses, courses, work):
            print(row, flush=True)
            met &= row.met
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
