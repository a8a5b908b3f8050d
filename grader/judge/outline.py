"""Reading a check's title, category and points from its marks and the manifest."""

import inspect
import re
from typing import Any

import pytest

from dojo.grader.errors import QuestFault
from dojo.grader.quest.folder import Quest
from dojo.grader.report.outline import DEFAULT_CATEGORY, Outline


def outline_of_id(quest: Quest, id: str) -> Outline:
    """For a check that is listed in quest.toml and has not been collected."""
    category = next(iter(quest.manifest.categories), DEFAULT_CATEGORY)
    return Outline(id, _title(id, None), category, quest.manifest.points[id])


def outline_of_item(quest: Quest, id: str, item: pytest.Item) -> Outline:
    def marked(name: str, default: Any) -> Any:
        mark = item.get_closest_marker(name)
        return mark.args[0] if mark and mark.args else default

    manifest = quest.manifest
    categories = list(manifest.categories) or [DEFAULT_CATEGORY]
    category = marked("category", categories[0] if len(categories) == 1 else None)
    if category not in categories:
        raise QuestFault(
            f"The check {id} of {quest.id} needs @pytest.mark.category(...) with one of the "
            f"[categories] in quest.toml: {', '.join(categories)}."
        )
    points = manifest.points.get(id, marked("points", 1))
    if type(points) not in (int, float) or points < 0:
        raise QuestFault(f"The points of the check {id} of {quest.id} must be a number from 0 up.")
    return Outline(
        id=id,
        title=_title(id, getattr(getattr(item, "function", None), "__doc__", None)),
        category=category,
        # A check that its author expects to fail says nothing about the student.
        points=0 if _is_expected_to_fail(item) else points,
        hint=marked("hint", ""),
        mistake=marked("mistake", None),
        skip_sleeps=item.get_closest_marker("skip_sleeps") is not None,
    )


def _is_expected_to_fail(item: pytest.Item) -> bool:
    mark = item.get_closest_marker("xfail")
    return bool(
        (mark and all(mark.args or [mark.kwargs.get("condition", True)]))
        or getattr(getattr(item, "function", None), "__unittest_expecting_failure__", False)
    )


def _title(id: str, docstring: str | None) -> str:
    path, bracket, parameters = id.partition("[")
    if docstring and docstring.strip():
        title = " ".join(inspect.cleandoc(docstring).partition("\n\n")[0].split())
    else:
        words = re.sub(r"^test_?", "", path.rpartition("::")[2]).replace("_", " ").strip()
        title = words[:1].upper() + words[1:]
    # A secret check's parameters are its inputs.
    if bracket and not id.startswith("secret/"):
        return f"{title} [{parameters[:-1][:60]}]"
    return title
