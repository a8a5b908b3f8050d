"""Who may use each route. A route that is not named here is refused to everyone.

On a page, the caller is their role in the page's course. In the API it is their token's kind.
"""

ANYONE = frozenset({"anyone"})
STUDENT = frozenset({"student"})
TEACHER = frozenset({"teacher"})
# An assistant's scope holds only their own sections.
STAFF = frozenset({"assistant", "teacher"})

ALLOWED = {
    "health": ANYONE,
    "show_metrics": frozenset({"metrics"}),
    "api.sign_in": ANYONE,
    "api.publish": frozenset({"publish"}),
    "api.bundle": STUDENT,
    "api.dismiss_draft": STUDENT,
    "api.draft": STUDENT,
    "api.feedback": STUDENT,
    "api.files": STUDENT,
    "api.history": STUDENT,
    "api.list_quests": STUDENT,
    "api.run": STUDENT,
    "api.save_draft": STUDENT,
    "api.sign_out": STUDENT,
    "api.solution": STUDENT,
    "api.submit": STUDENT,
    "api.verdict": STUDENT,
    "api.who": STUDENT,
    "web.asset": ANYONE,
    "web.courses": ANYONE,
    "web.home": ANYONE,
    "web.link": ANYONE,
    "web.sign_in": ANYONE,
    "web.sign_out": ANYONE,
    "web.use_code": ANYONE,
    "web.use_link": ANYONE,
    "web.student.feedback": STUDENT,
    "web.student.history": STUDENT,
    "web.student.lesson": STUDENT,
    "web.student.progress": STUDENT,
    "web.student.solution": STUDENT,
    "web.student.submission": STUDENT,
    # The dashboard and the work
    "web.teacher.all_submissions": STAFF,
    "web.teacher.dashboard": STAFF,
    "web.teacher.retry": STAFF,
    "web.teacher.stuck": STAFF,
    "web.teacher.submission": STAFF,
    "web.teacher.submitted_file": STAFF,
    # Quests
    "web.teacher.all_quests": STAFF,
    "web.teacher.quest": STAFF,
    "web.teacher.quest_lesson": STAFF,
    "web.teacher.quest_submissions": STAFF,
    "web.teacher.change_quest": TEACHER,
    "web.teacher.quest_settings": TEACHER,
    # Regrades
    "web.teacher.apply_regrade": TEACHER,
    "web.teacher.discard_regrade": TEACHER,
    "web.teacher.quest_regrades": TEACHER,
    "web.teacher.regrade": TEACHER,
    "web.teacher.start_regrade": TEACHER,
    # The roster
    "web.teacher.roster": STAFF,
    "web.teacher.student": STAFF,
    "web.teacher.dropped_students": STAFF,
    "web.teacher.add_student": TEACHER,
    "web.teacher.bring_student_back": TEACHER,
    "web.teacher.choose_twin": TEACHER,
    "web.teacher.codes_gone": TEACHER,
    "web.teacher.confirm_import": TEACHER,
    "web.teacher.course_erasure": TEACHER,
    "web.teacher.drop_student": TEACHER,
    "web.teacher.edit_student": TEACHER,
    "web.teacher.erase_course": TEACHER,
    "web.teacher.erase_student": TEACHER,
    "web.teacher.export_student": TEACHER,
    "web.teacher.merge_students": TEACHER,
    "web.teacher.student_details": TEACHER,
    "web.teacher.download_codes": TEACHER,
    "web.teacher.import_roster": TEACHER,
    "web.teacher.reissue": TEACHER,
    "web.teacher.replace_unused_codes": TEACHER,
    "web.teacher.revoke": TEACHER,
    # Grades
    "web.teacher.download_gradebook": STAFF,
    "web.teacher.extend": STAFF,
    "web.teacher.give_tries": STAFF,
    "web.teacher.grade": STAFF,
    "web.teacher.gradebook": STAFF,
    "web.teacher.override": STAFF,
    # Marks, comments and source
    "web.teacher.add_comment": STAFF,
    "web.teacher.download_source": STAFF,
    "web.teacher.give_marks": STAFF,
    "web.teacher.quest_marks": STAFF,
    "web.teacher.remove_comment": STAFF,
    "web.teacher.change_rubric": TEACHER,
    "web.teacher.quest_rubric": TEACHER,
    "web.teacher.release_feedback": TEACHER,
    # The staff
    "web.teacher.all_staff": TEACHER,
    "web.teacher.change_staff": TEACHER,
    "web.teacher.changes": TEACHER,
    "web.teacher.invite": TEACHER,
    "web.teacher.one_of_staff": TEACHER,
    "web.teacher.remove_staff": TEACHER,
    "web.teacher.sign_out_staff": TEACHER,
    "web.teacher.staff_link": TEACHER,
    # The course
    "web.teacher.another_course": TEACHER,
    "web.teacher.make_course": TEACHER,
    "web.teacher.change_settings": TEACHER,
    "web.teacher.make_link": TEACHER,
    "web.teacher.settings": TEACHER,
}


def allows(endpoint: str | None, caller: str | None) -> bool:
    allowed = ALLOWED.get(endpoint or "", frozenset())
    return allowed == ANYONE or caller in allowed
