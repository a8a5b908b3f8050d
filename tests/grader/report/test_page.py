from html.parser import HTMLParser

import pytest

from dojo.grader.report.model import Category, Check, Frame, Report, Step
from dojo.grader.report.page import report_page, with_code

TEXT = '"><img src=x onerror=alert(1)>'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += data


def report(**fields):
    return Report(
        quest=TEXT, title=TEXT, quest_version="1", seed=1, score=0, passed=False, **fields
    )


def check(**fields):
    return Check(id="a", title=TEXT, category=TEXT, status="failed", **fields)


@pytest.mark.parametrize("error", [None, TEXT])
def test_all_text_stays_text_and_nothing_is_loaded(error):
    frames = [Frame(TEXT, 1, TEXT, TEXT)]
    failed = check(
        **dict.fromkeys(["message", "hint", "mistake_title", "output"], TEXT),
        trace=[Step(TEXT, TEXT, TEXT), Step(TEXT, wrong=True, span=(0, 1), note=TEXT)],
        frames=frames,
    )
    everywhere = report(
        error=error,
        error_hint=TEXT,
        error_frames=frames,
        error_output=TEXT,
        categories=[Category(TEXT, 0, 100, 0, 1)],
        checks=[failed],
    )

    page = Page(report_page(everywhere, {TEXT: TEXT.encode() + b"\xff"}, TEXT, TEXT))

    assert not page.tags & {"img", "script", "link"}
    assert not page.attributes & {"src", "href", "onerror"}
    assert page.text.count(TEXT) >= 15


def test_the_wrong_value_and_the_crashing_line_are_marked():
    step = Step('write("initial")', wrong=True, span=(6, 15), note="expected more")
    failed = check(trace=[step], frames=[Frame("problem.py", 2, "loop", "boom()")])

    page = report_page(report(checks=[failed]), {"problem.py": b"# \x0c\r\nboom()\r\n"})

    assert "write(<mark>&#34;initial&#34;</mark>)" in page
    assert "expected more" in page
    assert '<code class="report-wrong">boom()' in page


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("Use `a < b`, not `<b>`.", "Use <code>a &lt; b</code>, not <code>&lt;b&gt;</code>."),
        ('Write `x["a"]`.', "Write <code>x[&#34;a&#34;]</code>."),
        ('It is "run `ls`".', "It is &#34;run `ls`&#34;."),
        ("Delete ```python and ``` <i>", "Delete ```python and ``` &lt;i&gt;"),
    ],
)
def test_backticks_are_code_except_in_a_value(text, html):
    assert with_code(text) == html
