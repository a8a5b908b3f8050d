"""What a quest's student processes start with."""

from collections.abc import Iterable
from pathlib import Path

from dojo.grader.processes.student.setup import Setup
from dojo.grader.quest.catalog import BUNDLED
from dojo.grader.quest.folder import Quest
from dojo.grader.quest.packages import require_packages
from dojo.grader.quest.reserved import modules_of, reserved_modules
from dojo.grader.sandbox.model_address import ENVIRONMENT
from dojo.grader.standins import replies


def module_names(files: Iterable[str]) -> list[str]:
    return [
        name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        for name in files
        if name.endswith(".py")
    ]


def student_setup(quest: Quest, hide: Iterable[Path], once: bool) -> Setup:
    """For one submission, it is quicker to import only the libraries that it asks for."""
    manifest = quest.manifest
    packages = _installed_modules(quest)
    return Setup(
        files=manifest.files,
        shared=[*module_names(manifest.data), replies.__name__],
        packages=packages,
        hidden=[str(Path(path).resolve()) for path in (BUNDLED, quest.path, *hide)],
        memory_mb=manifest.limits.memory_mb,
        disk_mb=manifest.limits.disk_mb,
        # Only a backstop, for a judge that has died: the watchdog acts well before it.
        cpu_seconds=int(manifest.limits.total_seconds) + 30,
        preload=[] if once else _worth_preloading(quest, packages),
        once=once,
        environment=ENVIRONMENT if manifest.endpoint else {},
    )


def _worth_preloading(quest: Quest, packages: list[str]) -> list[str]:
    """A quest can name only what its packages hold, since no system call is refused to it."""
    if not packages:
        return []
    modules = [name for name in packages if not name.startswith(("_", "pytest"))]
    if quest.manifest.endpoint:
        from dojo.grader.standins.wire.switchboard import TRANSPORT

        modules.append(TRANSPORT)
    allowed = reserved_modules(quest)
    return modules + [name for name in quest.manifest.preload if name.partition(".")[0] in allowed]


def _installed_modules(quest: Quest) -> list[str]:
    """The top-level modules of the packages that the quest requires, which must be installed."""
    if not quest.manifest.packages:
        return []
    from importlib import metadata

    from packaging.requirements import Requirement

    require_packages(quest)
    modules = set()
    for name in (Requirement(text).name for text in quest.manifest.packages):
        modules |= modules_of(name, metadata.distribution(name).read_text("RECORD") or "")
    return sorted(modules - {"pytest", "_pytest", "dojo"})
