"""Proving a quest sound: every problem that it has, in one run."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from dojo.grader.authoring.check import answers, cannot_fail, structure
from dojo.grader.authoring.check.example import example_problems
from dojo.grader.authoring.check.inspection import inspect_in_dojo, inspect_plainly
from dojo.grader.authoring.check.leaks import leaks
from dojo.grader.authoring.check.lessons import check_lesson
from dojo.grader.authoring.check.repair import usable_quest
from dojo.grader.authoring.check.signatures import mismatches
from dojo.grader.authoring.faults import located
from dojo.grader.authoring.findings import Audit, Problem
from dojo.grader.authoring.mutation.survivors import mutation_test
from dojo.grader.authoring.places import answer_file, starter_file
from dojo.grader.authoring.plain import run_checks
from dojo.grader.authoring.translating.problems import left_over_problems, table_problems
from dojo.grader.errors import DojoError, QuestFault
from dojo.grader.judge.pool import Pool, usable_cores
from dojo.grader.quest.folder import MANIFEST, REFERENCE, Quest
from dojo.grader.quest.translations import translation_problems

SEEDS = 20
# Plain pytest takes several times as long for a seed, and wrong answers are many.
_PLAIN_SEEDS = 5
_WRONG_SEEDS = 3
# Past this, starting another judge takes longer than its share of a quest's gradings.
_MOST_JUDGES = 8


def quests_at(path: Path) -> list[Path]:
    """The quest that a path means, or the quests in a folder of them."""
    folder = path.parent if path.name == MANIFEST else path
    if (folder / MANIFEST).is_file():
        return [folder]
    if found := sorted(manifest.parent for manifest in folder.glob(f"*/{MANIFEST}")):
        return found
    raise DojoError(
        f"There is no {MANIFEST} in {path}." if path.is_dir() else f"{path} is not a folder.",
        next_step="Give the folder of a quest, or make one with: dojo author new my-quest",
    )


def check_quest(
    path: Path, quest_places: Iterable[Path] = (), *, seeds: int = SEEDS, mutate: bool = True
) -> Audit:
    """Prerequisites may be bundled, beside the quest, or in the folders `quest_places`.

    The seeds are 1, 2, 3 and so on, so the same quest always gets the same answer. Raises
    DojoError only if the job cannot be done, as when a required package is missing.
    """
    path = path.resolve()
    audit = Audit(quest=path.name)
    with usable_quest(path) as (quest, problems):
        audit.problems += problems
        if quest:
            audit.problems += structure.prerequisite_problems(quest, [*quest_places, path.parent])
            audit.problems += structure.loose_ends(quest)
            audit.problems += structure.mistake_problems(quest)
            missing = list(structure.missing_parts(quest))
            audit.problems += missing
        if quest and not missing:
            try:
                audit.problems += _read(quest)
                _run(quest, audit, list(range(1, seeds + 1)), mutate)
            except QuestFault as fault:
                _explain(quest, audit, fault)
                audit.not_run.append("the answers and the mutants")
        else:
            audit.not_run.append("the answers, the lesson and the mutants")
    audit.problems = sorted(set(audit.problems))
    audit.sound = not audit.problems
    return audit


def _explain(quest: Quest, audit: Audit, fault: QuestFault) -> None:
    """The judge stops at the first fault. Plain pytest may show all of its kind."""
    reference, problem = quest.answers("solutions").get(REFERENCE), located(quest, fault)
    found = inspect_plainly(quest, reference, [1]) if reference else []
    audit.problems += found
    if problem.file not in {each.file for each in found}:
        _add_fault(audit, problem)


def _add_fault(audit: Audit, fault: Problem) -> None:
    if not any((each.file, each.line) == (fault.file, fault.line) for each in audit.problems):
        audit.problems.append(fault)


def _read(quest: Quest) -> Iterator[Problem]:
    yield from leaks(quest)
    yield from cannot_fail.obstacle_problems(quest)
    yield from cannot_fail.empty_assertions(quest)
    if reference := quest.answers("solutions").get(REFERENCE):
        for file, line, name, message in mismatches(quest.starter(), reference):
            if name not in quest.manifest.loose_signatures:
                yield Problem(starter_file(quest, file), line, message)
    yield from (Problem(*problem) for problem in translation_problems(quest))
    yield from table_problems(quest)


def _run(quest: Quest, audit: Audit, seeds: list[int], mutate: bool) -> None:
    solutions, mistakes = quest.answers("solutions"), quest.answer_paths("mistakes")
    reference = solutions.get(REFERENCE, {})
    audit.solutions, audit.mistakes, audit.seeds = len(solutions), len(mistakes), len(seeds)
    with Pool(min(len(usable_cores()), _MOST_JUDGES)) as pool:
        # First and alone, since nothing else can run if a package is missing.
        started = pool.grade(quest, quest.starter(), seeds[0])
        if isinstance(started.exception(), QuestFault) or not started.exception():
            names = sorted(path.name for path in quest.path.glob("lesson*.md"))
            for lesson in [pool.submit(check_lesson, quest, name, reference) for name in names]:
                examples, problems = lesson.result()
                audit.examples += examples
                audit.problems += problems
        starter = started.result()
        audit.checks = sum(bool(check.points) for check in starter.checks)
        audit.problems += answers.starter_problems(quest, starter)
        audit.problems += answers.scoring_problems(quest, starter)

        slowest = _run_solutions(quest, audit, pool, seeds)
        _run_mistakes(quest, audit, pool, seeds[:_WRONG_SEEDS])
        if mutate and slowest is not None:
            audit.mutation, problems = mutation_test(quest, pool, seeds[:_WRONG_SEEDS], slowest)
            audit.problems += problems
        elif mutate:
            audit.not_run.append("the mutants")


def _run_solutions(quest: Quest, audit: Audit, pool: Pool, seeds: list[int]) -> float | None:
    """Returns the seconds of the reference's slowest check, if it always scores 100."""
    solutions = quest.answers("solutions")
    # One that fails at once may be one that hangs, and would do so with every seed.
    firsts = {name: pool.grade(quest, files, seeds[0]) for name, files in solutions.items()}
    hopeful = {name: solutions[name] for name, first in firsts.items() if first.result().passed}
    plain = {
        name: pool.submit(run_checks, quest, files, seeds[:_PLAIN_SEEDS])
        for name, files in hopeful.items()
    }
    visible = [pool.submit(answers.visible_problems, quest, *pair) for pair in hopeful.items()]
    example = [pool.submit(example_problems, quest)] if REFERENCE in hopeful else []
    inspected = [
        pool.submit(inspect_plainly, quest, files, seeds[:_WRONG_SEEDS])
        for name, files in hopeful.items()
        if name == REFERENCE
    ]
    others = {
        name: [pool.grade(quest, files, seed) for seed in seeds[1:]]
        for name, files in hopeful.items()
    }
    slowest = None
    for name, first in firsts.items():
        reports = [future.result() for future in (first, *others.get(name, ()))]
        audit.problems += answers.right_answer_problems(quest, name, reports)
        if name in plain:
            audit.problems += answers.plain_problems(quest, name, plain[name].result(), reports)
        if name == REFERENCE and all(report.passed for report in reports):
            seconds = [used for run in plain[name].result() for used in run.seconds.values()]
            slowest = max(seconds, default=quest.manifest.limits.cpu_seconds)
    audit.problems += [
        problem for future in visible + example + inspected for problem in future.result()
    ]
    # What plain pytest found has a better place, and would be found again here.
    if inspected and not inspected[0].result():
        audit.problems += inspect_in_dojo(quest, hopeful[REFERENCE], seeds[0], pool)
    return slowest


def _run_mistakes(quest: Quest, audit: Audit, pool: Pool, seeds: list[int]) -> None:
    graded = {
        name: pool.with_grader(quest, partial(answers.grade_wrong_answer, name, files, seeds))
        for name, files in structure.wrong_answers(quest)[0].items()
    }
    everything = []
    for name, future in graded.items():
        if isinstance(fault := future.exception(), QuestFault):
            detail = f"This showed with {answer_file(quest, 'mistakes', name)}."
            _add_fault(audit, located(quest, fault, detail))
            continue
        audit.problems += answers.wrong_answer_problems(quest, name, future.result())
        everything += future.result()
    audit.problems += left_over_problems(quest, everything)
    said = {problem.message for problem in audit.problems}
    found = answers.undeclared_diagnoses(quest, everything)
    audit.problems += [problem for problem in found if problem.message not in said]
