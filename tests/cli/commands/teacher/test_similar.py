"""dojo similar, as a teacher runs it."""

import json
import random
import shutil

from bs4 import BeautifulSoup
from disguises import LEVELS, disguised
from support import CORPUS, QUEST_63, write_files

ORIGINAL = (CORPUS / "right" / "beginner_while.py").read_text()
OLD = (CORPUS / "right" / "recursive.py").read_text()
KIM, MALI = "kim_41_880_problem.py", "มะลิ_42_881_problem.py"


def test_a_zip_from_canvas_as_json_on_the_screen_and_as_a_page(dojo, tmp_path):
    ran = tmp_path / "ran"
    files = {
        KIM: f"# </table><script>alert(1)</script>\n{ORIGINAL}",
        MALI: disguised(ORIGINAL, LEVELS["padded"], random.Random(1), "agent_loop = 0"),
        "lee_43_882_problem.py": OLD,
        "max_44_883_problem.py": (QUEST_63 / "solutions" / "lazy_rounds.py").read_text(),
        "noi_45_884_problem.py": f"open({str(ran)!r}, 'w')",
        "oat_46_885_essay.pdf": "%PDF",
        "pim_47_886_problem.py": (CORPUS / "unruly" / "hard_coded_answers.py").read_text(),
    }
    archive = shutil.make_archive(tmp_path / "class", "zip", write_files(tmp_path / "now", files))
    write_files(tmp_path / "2026", {"sam/problem.py": OLD})

    def similar(*options):
        return dojo("similar", "63", archive, *options, cwd=tmp_path)

    plain = similar("--json")
    [pair] = json.loads(plain.stdout)
    assert pair.pop("similarity") > 0.8
    assert pair == {"a": KIM, "b": MALI}
    assert "solutions: 1, flags: 1, too short: 1, not compared: 1" in plain.stderr

    full = json.loads(similar("--json", "--full", "--earlier", "2026", "--html", "p.html").stdout)
    old = {"a": "lee_43_882_problem.py", "b": "2026/sam", "similarity": 1, "earlier": True}
    assert full["pairs"][0] == old
    assert [(one["a"][:3], one["b"]) for one in full["solutions"]] == [("max", "lazy_rounds")]
    assert [(one["answer"][:3], one["line"]) for one in full["flags"]] == [("pim", 16)]

    screen = similar("--html", "p.html")
    assert screen.returncode == 0
    for words in [f"%  {KIM} and {MALI}", "Too short to tell", "changes no grade", "oat_46"]:
        assert words in " ".join(screen.stdout.split("\n"))
    page = BeautifulSoup((tmp_path / "p.html").read_bytes(), "html.parser")
    assert not page.select("script, link, img")
    [left, _] = next(one for one in page.select("details") if KIM in one.text).select("section")
    marked = [line.text.strip() for line in left.select("mark")]
    assert "count = count + 1" in marked
    assert not any(line.startswith(("#", "def")) for line in marked)
    assert not ran.exists()


def test_bad_arguments_are_refused_and_no_work_is_overwritten(dojo, tmp_path):
    work = write_files(tmp_path, {"kim.py": ORIGINAL, "bad.zip": "no zip"}) / "kim.py"

    for arguments, words in [
        (["nowhere"], "dojo similar 63 class.zip"),
        ([tmp_path / "bad.zip"], "is not a zip"),
        ([tmp_path, "--html", work], "left alone"),
        ([tmp_path, "--least", "nan"], "--least"),
    ]:
        result = dojo("similar", "63", *arguments)
        assert (result.returncode, words in result.stderr) == (2, True), result.stderr
    assert work.read_text() == ORIGINAL
