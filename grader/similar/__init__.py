"""Work worth a second look: answers that are alike, or that hold what only the checks should.

`features` says what is compared, `ranking` finds the pairs, and `marking` shows one. No student
code is run.
"""

from dojo.grader.similar.apart import compare_apart
from dojo.grader.similar.comparing import compare, solutions_of
from dojo.grader.similar.given import Given
from dojo.grader.similar.marking import side_by_side
from dojo.grader.similar.model import (
    CAUTION,
    LEAST_SIMILARITY,
    Answer,
    Comparison,
    Flag,
    Kind,
    Pair,
)
from dojo.grader.similar.page import comparison_page, is_comparison_page

__all__ = [
    "CAUTION",
    "LEAST_SIMILARITY",
    "Answer",
    "Comparison",
    "Flag",
    "Given",
    "Kind",
    "Pair",
    "compare",
    "compare_apart",
    "comparison_page",
    "is_comparison_page",
    "side_by_side",
    "solutions_of",
]
