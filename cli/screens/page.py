"""What `dojo test --html` saves."""

from dojo.grader import (
    ENGLISH,
    Files,
    Quest,
    Report,
    _,
    nearest_language,
    report_page,
    speaking,
    translate_report,
    translator,
)


def student_page(quest: Quest, files: Files, report: Report, lang: str, only: str | None) -> str:
    """It is in the student's language even if their terminal can't show that."""
    with speaking(nearest_language(lang) or ENGLISH):
        note = _("This score covers only the checks that match -k {only!r}.").format(only=only)
        report = translate_report(report, translator(quest, lang))
        return report_page(report, files, note=note if only else "")
