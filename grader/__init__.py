"""Quests, and how they are graded. Everything here returns data and prints nothing.

`cli` and `server` may use the names below, and those that the tools export: `authoring`, `batch`,
`doctor`, `example` and `similar`. A name is imported on first use, because `dojo --help` and every
student process import this file too.
"""

from importlib import import_module

# Not from typing, whose import would hold back the start of the judge.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from dojo.grader.errors import DojoError, GraderFault, QuestFault
    from dojo.grader.installing import (
        install_command,
        is_class_copy,
        packages_of_extra,
        require_whole_dojo,
    )
    from dojo.grader.judge.client import Grader, grade, new_seed
    from dojo.grader.judge.debugger import debug_check
    from dojo.grader.judge.pool import Pool, usable_cores
    from dojo.grader.judge.starting import start_a_judge_early
    from dojo.grader.language import (
        ENGLISH,
        LANGUAGES,
        N_,
        _,
        nearest_language,
        ngettext,
        speaking,
        spoken,
    )
    from dojo.grader.processes.ending import end_with_children
    from dojo.grader.quest.bundle import (
        MAX_BUNDLE_BYTES,
        digest_of,
        extract,
        pack,
        unpack,
    )
    from dojo.grader.quest.catalog import (
        BUNDLED,
        TRACKS,
        find_quest,
        in_track,
        match_id,
        match_id_in,
        quest_folders,
        track_quests,
    )
    from dojo.grader.quest.declared import for_students, stray_files, students_part, without_strays
    from dojo.grader.quest.folder import (
        EXAMPLE,
        MANIFEST,
        MAX_SOURCE_BYTES,
        Files,
        Quest,
        load_quest,
        read_folder,
        starter_in,
    )
    from dojo.grader.quest.helpers import (
        MAX_HELPER_PATH_BYTES,
        MAX_HELPERS,
        MAX_WORK_BYTES,
        NEVER_A_HELPER,
        gather,
        is_helper_name,
        may_be_helper,
    )
    from dojo.grader.quest.keys import find_key
    from dojo.grader.quest.manifest import Choice, Question
    from dojo.grader.quest.notebook.reading import MAX_NOTEBOOK_BYTES, read_notebook
    from dojo.grader.quest.order import in_track_order
    from dojo.grader.quest.packages import missing_packages, require_packages
    from dojo.grader.quest.scaffold import student_files
    from dojo.grader.quest.solutions import Solutions, read_solutions
    from dojo.grader.quest.source import source_bytes, source_text
    from dojo.grader.quest.translations import (
        check_titles,
        language_tag,
        read_lesson,
        read_phrases,
    )
    from dojo.grader.quest.wheel import student_wheel
    from dojo.grader.report.common_mistakes import COMMON_MISTAKES
    from dojo.grader.report.model import Check, Frame, Report, Step
    from dojo.grader.report.page import is_report_page, report_page, source_lines, with_code
    from dojo.grader.report.score import without_secret_checks
    from dojo.grader.report.spreadsheet import BYTE_ORDER_MARK, csv_line
    from dojo.grader.report.translating import (
        Translator,
        translate_report,
        translating_errors,
        translator,
    )
    from dojo.grader.sandbox.support import student_uid, unavailable_reason

_NAMES = {
    "errors": "DojoError GraderFault QuestFault",
    "installing": "install_command is_class_copy packages_of_extra require_whole_dojo",
    "judge.client": "Grader grade new_seed",
    "judge.debugger": "debug_check",
    "judge.pool": "Pool usable_cores",
    "judge.starting": "start_a_judge_early",
    "language": "ENGLISH LANGUAGES N_ _ nearest_language ngettext speaking spoken",
    "processes.ending": "end_with_children",
    "quest.bundle": "MAX_BUNDLE_BYTES digest_of extract pack unpack",
    "quest.catalog": "BUNDLED TRACKS find_quest in_track match_id match_id_in quest_folders "
    "track_quests",
    "quest.declared": "for_students stray_files students_part without_strays",
    "quest.folder": "EXAMPLE Files MANIFEST MAX_SOURCE_BYTES Quest load_quest read_folder "
    "starter_in",
    "quest.helpers": "MAX_HELPER_PATH_BYTES MAX_HELPERS MAX_WORK_BYTES NEVER_A_HELPER gather "
    "is_helper_name may_be_helper",
    "quest.keys": "find_key",
    "quest.manifest": "Choice Question",
    "quest.notebook.reading": "MAX_NOTEBOOK_BYTES read_notebook",
    "quest.order": "in_track_order",
    "quest.packages": "missing_packages require_packages",
    "quest.scaffold": "student_files",
    "quest.solutions": "Solutions read_solutions",
    "quest.translations": "check_titles language_tag read_lesson read_phrases",
    "quest.wheel": "student_wheel",
    "report.common_mistakes": "COMMON_MISTAKES",
    "report.model": "Check Frame Report Step",
    "report.page": "source_lines is_report_page report_page with_code",
    "quest.source": "source_bytes source_text",
    "report.score": "without_secret_checks",
    "report.spreadsheet": "BYTE_ORDER_MARK csv_line",
    "report.translating": "Translator translate_report translating_errors translator",
    "sandbox.support": "student_uid unavailable_reason",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
