"""Why the class's score is not the one that the student saw on their own computer."""

from dojo.grader import N_, Check, Report, _, ngettext


def explain_difference(local: Report, verdict: Report, *, is_final: bool = True) -> list[str]:
    if local.score == verdict.score:
        return []
    scores = _("Your computer gave {here}. The class gave {there}.")
    if is_final:
        scores = _("Your computer gave {here}. The class gave {there}, and that counts.")
    notes = [scores.format(here=local.score, there=verdict.score)]
    if verdict.error and not local.error:
        return [*notes, _("The server could not load your code.") + f" {_(_ONLY_HERE)}"]
    here = {check.id: check.status for check in local.checks}
    lost = [
        check for check in verdict.failures if here.get(check.id) == "passed" and not check.secret
    ]
    if secret := [check for check in verdict.failures if check.secret]:
        fails = ngettext(
            "Your code fails {count} secret check, which only the server runs.",
            "Your code fails {count} secret checks, which only the server runs.",
            len(secret),
        )
        notes.append(fails.format(count=len(secret)))
    if checks := [check for check in lost if check.status in ("timeout", "limit")]:
        notes.append(
            _("On the server your code ran into a time or size limit in {checks}.").format(
                checks=_count(checks)
            )
        )
    if checks := [check for check in lost if check.status in ("failed", "crashed")]:
        notes.append(
            _(
                "{checks} passed here and failed there. The server draws other values for "
                "its checks, and your code must work for all of them."
            ).format(checks=_count(checks))
            + f" {_(_ONLY_HERE)}"
        )
    if len(notes) == 1:
        notes.append(
            _("The server's secret checks count towards the score too.")
            if any(check.secret for check in verdict.checks)
            else _(
                "The server draws other values for its checks, and runs them on its own machine."
            )
        )
    return notes


_ONLY_HERE = N_("It has no network, and none of your other files or packages.")


def _count(checks: list[Check]) -> str:
    return ngettext("{count} check", "{count} checks", len(checks)).format(count=len(checks))
