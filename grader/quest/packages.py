"""Whether the packages that a quest requires are installed."""

from dojo.grader.errors import DojoError
from dojo.grader.language import _, ngettext
from dojo.grader.quest.folder import Quest


def missing_packages(packages: list[str]) -> list[str]:
    if not packages:
        return []
    from importlib import metadata

    from packaging.requirements import Requirement

    def is_installed(wanted: Requirement) -> bool:
        package = next(iter(metadata.distributions(name=wanted.name)), None)
        if not package or not wanted.specifier.contains(package.version, prereleases=True):
            return False
        for_extras = [
            needed
            for needed in map(Requirement, (wanted.extras and package.requires) or ())
            if needed.marker and any(needed.marker.evaluate({"extra": e}) for e in wanted.extras)
        ]
        return all(map(is_installed, for_extras))

    return [text for text in packages if not is_installed(Requirement(text))]


def require_packages(quest: Quest) -> None:
    if missing := missing_packages(quest.manifest.packages):
        from dojo.grader.installing import install_command

        needs = ngettext(
            "{quest} needs a package that is not installed: {missing}.",
            "{quest} needs packages that are not installed: {missing}.",
            len(missing),
        )
        raise DojoError(
            needs.format(quest=quest.id, missing=", ".join(missing)),
            next_step=_("To install, run: {command}").format(command=install_command(missing)),
        )
