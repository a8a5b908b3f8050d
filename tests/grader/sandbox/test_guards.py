"""Every guard, through real grading, on each version of Landlock that users have."""

import json
import os
import runpy
from pathlib import Path

import pytest

from dojo.grader.sandbox import landlock

NOT_EVERYWHERE = runpy.run_path(str(Path(__file__).with_name("attempts.py")))["NOT_EVERYWHERE"]


def grade_attempts(installation, expected, *, uid, abi, **env):
    # Root can read this only by a capability.
    strangers_file = installation.home / "strangers-file"
    strangers_file.touch(0o600)
    if os.getuid() == 0:
        os.chown(strangers_file, 12345, 12345)
    script = installation.home / "grade_attempts.py"
    env["TEACHERS_SECRET"] = "canary"

    result = installation.run(script, expected, strangers_file, uid=uid, abi=abi, env=env)

    assert result.returncode == 0, result.stderr
    found = json.loads(result.stdout)
    found["surprises"] = {
        name: f"{check['status']}: {check['message']} {check['output']} {check['frames']}"
        for name, check in found["checks"].items()
        if check["status"] != "passed"
    }
    return found


@pytest.mark.parametrize("abi", [1, 2, 4, landlock.NEWEST_ABI])
def test_forbidden_acts_are_refused_and_ordinary_code_works(installation, uid, abi):
    found = grade_attempts(installation, "refused", uid=uid, abi=abi)

    assert (found["uid"], found["abi"]) == (uid, min(abi, landlock.abi()))
    assert found["confined"]
    assert found["surprises"] == {}
    assert found["reached"] == []
    assert found["untouched"]


def test_the_same_acts_work_unconfined(installation, uid):
    found = grade_attempts(installation, "worked", uid=uid, abi=1, DOJO_SPAWN="1")

    assert not found["confined"]
    assert {k: v for k, v in found["surprises"].items() if k not in NOT_EVERYWHERE} == {}
    assert found["reached"] == ["tcp", "udp", "unix", "abstract"]
    assert not found["untouched"]


def test_root_can_use_a_python_in_someones_closed_home(installation):
    if os.getuid():
        pytest.skip("needs root")
    os.chown(installation.home, 12345, 12345)
    installation.home.chmod(0o750)
    try:
        found = grade_attempts(installation, "refused", uid=0, abi=1)
    finally:
        installation.home.chmod(0o755)

    # It holds the one capability that this takes, and still reads nothing more.
    assert list(found["surprises"]) == ["hold_no_capability"]
    assert found["untouched"]


def test_without_landlock_another_user_keeps_out_of_what_root_has_closed(installation):
    if os.getuid():
        pytest.skip("needs root")
    options = {"uid": 0, "abi": 0, "DOJO_STUDENT_UID": "54321"}
    quests = installation.packages / "dojo/quests"
    with pytest.raises(AssertionError, match="dojo/quests is open to user 54321"):
        grade_attempts(installation, "refused", **options)

    quests.chmod(0o700)
    usual = os.umask(0o027)
    try:
        found = grade_attempts(installation, "refused", **options)
    finally:
        os.umask(usual)
        quests.chmod(0o755)

    assert found["abi"] == 0
    # What any user may open, and the folder around its own.
    assert set(found["surprises"]) == {
        "read_checkout_on_the_path",
        "read_list_of_users",
        "read_command_of_another",
        "list_other_scratch_folders",
        "shared_zero",
    }
    assert found["reached"] == []
    assert found["untouched"]
