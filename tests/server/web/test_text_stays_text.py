import html
import json

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from markupsafe import escape

from dojo.server.courses.course import update_course
from dojo.server.web.lessons import _MARKDOWN, to_html
from dojo.server.web.source import listings

MARKUP = "\"'></title></pre><blink onclick=x>{{ 7*7 }}"
PIECES = ["<blink>", "</pre>", "&lt;", '"""', "'", "#", "\n", "\r\n", "\r", "\f", "\u2028", "\\"]
PIECES += ["f'{", "}", "ไทย", "中文", "def f():", " ", "\t", "\0"]
MARKDOWN = ["<blink>", "[a](", "![a](", "javascript:x", "//example.org", ")", '"', "```", "python"]
MARKDOWN += ["\n", "|a|\n|:-:|\n", "<", ">", " onclick=x", "`", "# "]


def text_of(line):
    return BeautifulSoup(f"<pre>.{escape(line)}</pre>", "html.parser").get_text()[1:]


def test_no_page_that_can_be_reached_turns_anyones_text_into_markup(new_room):
    room, quoted = new_room(), json.dumps(MARKUP)
    update_course(room.scope, name=MARKUP)
    manifest = f"format = 1\ntitle = {quoted}\nsummary = {quoted}\n"
    student, quest = room.enrol(MARKUP), room.publish({"quest.toml": manifest, "lesson.md": MARKUP})
    source = f"def scale(number, factor):\n    print({quoted})\n    raise ValueError({quoted})\n"
    room.submit(student, quest, source.encode())
    room.give_up(student, quest, source.encode(), MARKUP)
    teacher = room.teacher().open(f"/teacher/students/{student.id}/quests/{quest}")
    teacher.press("Override", score="50", reason=MARKUP)

    for visitor, least in ((teacher, 15), (room.signed_in(student), 6)):
        waiting, seen = {"/"}, set()
        while waiting:
            seen.add(path := waiting.pop())
            assert (
                visitor.open(path, query_string=None if "?" in path else {"q": MARKUP}).status
                == 200
            )
            assert not visitor.page.select("blink, [onclick]"), path
            assert not visitor.page.title or MARKUP in visitor.page.title.string, path
            links = {link["href"].partition("#")[0] for link in visitor.page.select("a[href^='/']")}
            waiting |= {link for link in links - seen if "/quest-" not in link}
        assert len(seen) >= least


@given(
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join),
    st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_a_listing_has_the_sources_own_lines(source, encoding):
    content = source.encode(encoding)

    [listing] = listings({"problem.py": content})

    lines = source.encode().splitlines() or [b""]
    assert list(map(text_of, listing.lines)) == [line.decode() for line in lines]


@given(
    st.sampled_from(["", "cp874", "hex", "utf-16", "unicode_escape", "utf7", "nonsense"]),
    st.binary(),
)
def test_any_bytes_can_be_listed(coding, rest):
    content = f"# coding: {coding}\n'\\ud800 +2AA-'".encode() + rest

    [listing] = listings({"problem.py": content})

    assert "".join(listing.lines).encode()


def test_a_file_is_read_in_the_encoding_that_it_declares():
    [listing] = listings({"problem.py": "# coding: cp874\nx = 'ไทย'\n".encode("cp874")})

    assert text_of(listing.lines[1]) == "x = 'ไทย'"
    assert '<span class="s1">' in listing.lines[1]


@pytest.mark.parametrize("content", [b"x = 1\n" * 100_000, b"<b>" * 300_000], ids=["tall", "wide"])
def test_a_huge_file_is_shown_whole_in_few_elements(content):
    [listing] = listings({"problem.py": content + b"# end"})

    assert html.unescape("\n".join(listing.lines)) == content.decode() + "# end"
    assert len(listing.lines) <= 20_001
    assert "<b>" not in listing.lines[0]


@given(st.lists(st.sampled_from(MARKDOWN), max_size=20).map("".join))
def test_a_lesson_can_run_and_load_nothing(markdown):
    page = BeautifulSoup(to_html(markdown), "html.parser")

    assert not page.select("blink, img, [onclick], [style], [href^=javascript]")


def test_a_lesson_has_tables_coloured_code_and_words_for_its_pictures():
    lesson = "|a|\n|-:|\n|1|\n\n![a map](//example.org/m.png)\n\n```python\nif x:\n    pass\n```"

    page = BeautifulSoup(to_html(lesson), "html.parser")

    assert page.select_one("td.right").text == "1"
    assert page.em.text == "[a map]"
    assert (page.pre.text, page.select_one("pre .k").text) == ("if x:\n    pass\n", "if")


def test_a_picture_leaves_the_html_around_it_alone_however_the_parts_are_joined():
    """markdown-it-py before 4.3 joins what the rules give with +."""
    [_, paragraph, _] = _MARKDOWN.parse("![a<b](map.png)")
    picture = _MARKDOWN.renderer.rules["image"](paragraph.children, 0, _MARKDOWN.options, {})

    assert "<p>" + picture + "</p>" == "<p><em>[a&lt;b]</em></p>"
