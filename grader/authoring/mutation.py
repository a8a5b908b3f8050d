"""Mutation testing: a faulty variant of the reference that gets full marks shows a weak check."""

import json
import textwrap
from collections.abc import Sequence
from functools import partial

from dojo.grader.authoring.bench import Bench
from dojo.grader.authoring.findings import Mutation, Problem
from dojo.grader.authoring.mutants import Mutant, mutants_of, spread
from dojo.grader.authoring.places import REFERENCE, answer_file, manifest_text
from dojo.grader.quest import MANIFEST, Files, Quest
from dojo.grader.warm import Grader

MOST_MUTANTS = 500


def mutation_test(
    quest: Quest, reference: Files, bench: Bench, seeds: Sequence[int]
) -> tuple[Mutation, list[Problem]]:
    """A mutant is killed if it loses points with any of the seeds."""
    marks = {_key(mark.original, mark.mutated) for mark in quest.manifest.equivalent}
    possible = mutants_of(reference)
    chosen = set(spread(possible, MOST_MUTANTS))
    mutants = [m for m in possible if m in chosen or _key(m.original, m.mutated) in marks]
    fates = [bench.with_grader(partial(_survives, m, reference, seeds)) for m in mutants]
    survivors = [mutant for mutant, fate in zip(mutants, fates, strict=True) if fate.result()]
    unexplained = [m for m in survivors if _key(m.original, m.mutated) not in marks]
    tally = Mutation(
        possible=len(possible),
        graded=len(mutants),
        killed=len(mutants) - len(survivors),
        equivalent=len(survivors) - len(unexplained),
        survived=len(unexplained),
    )
    problems = [_survivor(quest, mutant) for mutant in unexplained]
    return tally, problems + _stale_marks(quest, mutants, survivors)


def _survives(mutant: Mutant, reference: Files, seeds: Sequence[int], grader: Grader) -> bool:
    files = mutant.applied_to(reference)
    return all(grader.grade(files, seed, fail_fast=True).passed for seed in seeds)


def _key(original: str, mutated: str) -> tuple[str, str]:
    return " ".join(original.split()), " ".join(mutated.split())


def _survivor(quest: Quest, mutant: Mutant) -> Problem:
    diff = [
        f"{sign} {line}"
        for sign, text in (("-", mutant.original), ("+", mutant.mutated))
        for line in textwrap.dedent(text).split("\n")
    ]
    original, mutated = map(_toml_string, _key(mutant.original, mutant.mutated))
    mark = ["[[equivalent]]", f"original = {original}", f"mutated = {mutated}", 'reason = ""']
    return Problem(
        answer_file(quest, "solutions", REFERENCE, mutant.file),
        mutant.line,
        "A mutant survives: with this change, the reference still scores 100.",
        "\n".join(
            [*diff, f"Add a check that fails it or, if it is right too, say why in {MANIFEST}:"]
            + [f"    {line}" for line in mark]
        ),
    )


def _toml_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) if "'" in text else f"'{text}'"


def _stale_marks(quest: Quest, mutants: list[Mutant], survivors: list[Mutant]) -> list[Problem]:
    made, alive = ({_key(m.original, m.mutated) for m in group} for group in (mutants, survivors))
    lines = manifest_text(quest).split("\n")
    headers = [number for number, line in enumerate(lines, 1) if line.strip() == "[[equivalent]]"]
    problems = []
    for index, mark in enumerate(quest.manifest.equivalent):
        key = _key(mark.original, mark.mutated)
        if key not in alive:
            why = "the checks kill that mutant" if key in made else "there is no such mutant"
            problems.append(
                Problem(
                    MANIFEST,
                    headers[index] if index < len(headers) else 1,
                    f"This [[equivalent]] mark is stale: {why}. Remove it.",
                    "- {}\n+ {}".format(*key),
                )
            )
    return problems
