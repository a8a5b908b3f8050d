"""`dojo run`, with the scripted model and with an endpoint on loopback."""

import subprocess
import sys
import threading

import pytest
from bs4 import BeautifulSoup
from endpoint_support import TRACK, dead_address, played_by, quest_folder, script_of, serving
from student_support import download, small_quest, words

from dojo.grader.errors import DojoError
from dojo.grader.example.endpoint import Endpoint
from dojo.grader.standins.model import Model

pytestmark = pytest.mark.slow

KEY = "sk-test-4f9a1c77e0b3"
# Some words of each quest's result, which only the work of a right answer puts there.
RESULTS = {
    "60": '"router": "Sent to the billing desk."',
    "61": '"required": ["city"]',
    "62": '"The meeting is on Thursday at 10."',
    "63": '"iterations": 3',
    "64": '"remaining": "Ask the shop to count them."',
    "65": '"stopped_by": "circles" "steps": 4',
    "66": '''"The database's disk is full."''',
    "67": '"gaps": {"price": "I have no way to look up prices."}',
    "68": '"Durian costs the most',
    "69": '"median_views": "Gaming"',
    "70": '"Keep one row for each video',
    "71": '"There are 6,351 videos."',
    "72": '"domain skill": "right, answered News',
}
ASK = "client.chat.completions.create(model=model, messages=messages)"


def reference(dojo, number):
    quest = quest_folder(number)
    download(dojo, quest, (quest / "solutions" / "reference.py").read_text(encoding="utf-8"))
    return quest


def agent(dojo, *lines):
    """Quest 62, with these lines as the body of the answer."""
    body = "".join(f"    {line}\n" for line in lines)
    download(dojo, quest_folder(62), f"def run_agent(client, model, messages, tools, n):\n{body}")


def run_at(dojo, url, *options, env=None):
    env = {"OPENAI_API_KEY": KEY} | (env or {})
    return dojo("run", "--base-url", url, "--model", "tiny", *options, env=env)


def result_of(run):
    assert run.returncode == 0, run.stdout + run.stderr
    return words(run.stdout.partition("\nResult\n")[2])


def page_of(dojo):
    return (dojo.cwd / "run.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("number", [q.name[6:8] for q in TRACK if script_of(q)])
def test_a_reference_runs_through_the_openai_package(dojo, number):
    quest = reference(dojo, number)

    with serving(played_by(Model(*script_of(quest)))) as endpoint:
        run = run_at(dojo, endpoint.url)

    assert RESULTS[number] in result_of(run)
    assert "The model is tiny." in run.stdout
    assert {
        (each.path, each.body["model"], each.headers["Authorization"]) for each in endpoint.requests
    } == {("/v1/chat/completions", "tiny", f"Bearer {KEY}")}
    assert endpoint.requests[0].headers["User-Agent"].startswith("OpenAI/Python")


def test_the_scripted_run_shows_each_turn_and_records_nothing(dojo):
    reference(dojo, "62")

    run = dojo("run")

    assert RESULTS["62"] in result_of(run)
    assert "The model is scripted" in run.stdout
    assert (
        'and asks for read_file({"path": "note.txt"}) read_file(path="note.txt") raised '
        "FileNotFoundError"
    ) in words(run.stdout)
    assert 'turn 2 model also gets result "Error: There is no note.txt.' in words(run.stdout)
    assert max(map(len, run.stdout.splitlines())) <= 80
    assert dojo("history", "--json").stdout.strip() == "[]"


def test_an_example_with_no_model_runs_and_takes_no_endpoint(dojo):
    reference(dojo, "69")

    with dead_address() as url:
        refused = run_at(dojo, url)

    assert RESULTS["69"] in result_of(dojo("run"))
    assert refused.returncode == 2
    assert "uses no model" in refused.stderr


def test_a_starter_is_not_hidden_by_the_models_good_answer(dojo):
    download(dojo, quest_folder(68))

    run = dojo("run")

    assert run.returncode == 1
    assert "Mistake: Not written yet" in run.stdout
    assert "Durian" not in run.stdout


def test_a_file_that_does_not_load_is_explained(dojo):
    agent(dojo, "return (")

    run = dojo("run", "--html", "run.html")

    assert run.returncode == 1
    assert "problem.py, line 2" in run.stdout
    assert "problem.py, line 2" in page_of(dojo)


def test_the_page_replaces_an_earlier_run_and_no_other_page(dojo):
    agent(dojo, "return (")
    (dojo.cwd / "mine.html").write_text("<p>Mine")

    names = ("mine.html", "run.html", "run.html")

    assert [dojo("run", "--html", name).returncode for name in names] == [2, 1, 1]
    assert (dojo.cwd / "mine.html").read_text() == "<p>Mine"


def test_a_quest_without_an_example_says_so(dojo, tmp_path):
    download(dojo, small_quest(tmp_path / "double"))

    run = dojo("run")

    assert run.returncode == 2
    assert "has no example" in run.stderr
    assert "dojo test" in run.stderr


@pytest.mark.parametrize(
    ("options", "advice"),
    [(["--model", "tiny"], "both --base-url and --model"), (["--html", "problem.py"], ".html")],
)
def test_bad_options_are_refused(dojo, options, advice):
    run = dojo("run", *options)

    assert run.returncode == 2
    assert advice in run.stderr


def test_a_step_is_shown_before_its_reply_has_come(dojo):
    agent(dojo, 'print("thinking")', f"return {ASK}.choices[0].message.content")
    play, seen = played_by(Model("Thursday")), threading.Event()

    with serving(lambda body: play(body) if seen.wait(60) else (500, {})) as endpoint:
        options = ("--base-url", endpoint.url, "--model", "tiny")
        with dojo.start("run", *options, stdout=subprocess.PIPE, text=True) as run:
            early = ""
            while "When is the meeting?" not in early and (line := run.stdout.readline()):
                early += line
            seen.set()
            late = run.stdout.read()

    assert "printed thinking turn 1 tiny gets user" in words(early)
    assert 'and says "Thursday"' in late


def test_a_bad_history_is_refused_before_it_is_paid_for(dojo):
    agent(dojo, 'messages.append({"role": "tool", "content": "3"})', ASK)

    with serving(played_by(Model("Hello"))) as endpoint:
        run = run_at(dojo, endpoint.url)

    assert run.returncode == 1
    assert "The API refuses this request" in run.stdout
    assert endpoint.requests == []


def test_the_cap_on_calls_stops_a_loop_that_catches_everything(dojo):
    agent(dojo, "while True:", f"    try: {ASK}", "    except BaseException: pass")

    with serving(played_by(Model("Again"))) as endpoint:
        run = run_at(dojo, endpoint.url, "--max-calls", 3)

    assert run.returncode == 1
    assert len(endpoint.requests) == 3
    assert "cap of 3 model calls (--max-calls)" in run.stdout
    assert "turn 3" in run.stdout
    assert "turn 4" not in run.stdout


def test_the_cap_on_time_stops_the_wait_for_a_model(dojo):
    agent(dojo, ASK)
    over = threading.Event()

    with serving(lambda body: (500, over.wait(60))) as endpoint:
        run = run_at(dojo, endpoint.url, "--max-seconds", 1)
        over.set()

    assert run.returncode == 1
    assert "cap of 1 s (--max-seconds)" in run.stdout


def test_the_cap_on_time_stops_the_students_own_code(dojo):
    agent(dojo, "import time", "time.sleep(60)")

    with dead_address() as url:
        run = run_at(dojo, url, "--max-seconds", 1)

    assert run.returncode == 1
    assert "cap of 1 s (--max-seconds)" in run.stdout


def test_a_wrong_key_is_explained_and_shown_to_nobody(dojo):
    agent(dojo, f"try: {ASK}", "except BaseException as error: print('caught', error)")
    error = {"error": {"message": f"Incorrect API key provided: {KEY}", "code": "invalid_api_key"}}

    with serving(lambda body: (401, error)) as endpoint:
        run = run_at(dojo, endpoint.url, "--html", "run.html")

    assert run.returncode == 2
    assert "refused your key" in run.stderr
    assert "Set the environment variable OPENAI_API_KEY" in run.stderr
    assert "Incorrect API key provided: [your key]" in page_of(dojo)
    assert KEY not in run.stdout + run.stderr + page_of(dojo)
    assert "caught" not in run.stdout


def test_a_rate_limit_that_lasts_is_explained(dojo):
    agent(dojo, ASK)

    with serving(
        lambda body: (429, {"error": {"message": "Slow down"}}, {"Retry-After": "100"})
    ) as endpoint:
        run = run_at(dojo, endpoint.url, "--max-seconds", 90)

    assert run.returncode == 2
    assert "rate limit. It said: 429 Slow down Wait a minute" in words(run.stderr)
    assert len(endpoint.requests) == 1


def test_a_dead_endpoint_is_explained(dojo):
    agent(dojo, ASK)

    with dead_address() as url:
        run = run_at(dojo, url)

    assert run.returncode == 2
    assert f"Nothing answers at {url}" in run.stderr
    assert "Check that the server is running" in run.stderr


def test_the_students_code_can_neither_see_the_key_nor_steer_the_request(dojo):
    agent(
        dojo,
        "import os",
        "reply = client.chat.completions.create(",
        "    model='costly', messages=messages, n=9, temperature=0, extra_headers={'X-Mine': '1'})",
        "return {",
        f"    'in the environment': any({KEY[:7]!r} in value for value in os.environ.values()),",
        f"    'in the reply': {KEY[:7]!r} in repr(reply),",
        "    'on the client': [n for n in ('api_key', '_client') if hasattr(client, n)],",
        "}",
    )

    # The proxy is dead, so a request that went by way of it would fail.
    with serving(played_by(Model("Hello"))) as endpoint, dead_address() as proxy:
        env = {"http_proxy": proxy.removesuffix("/v1"), "no_proxy": "", "NO_PROXY": ""}
        run = run_at(dojo, endpoint.url, "--html", "run.html", env=env)

    assert '"in the environment": False "in the reply": False "on the client": []' in result_of(run)
    assert KEY not in run.stdout + page_of(dojo)
    (request,) = endpoint.requests
    assert request.body.keys() == {"model", "messages", "temperature"}
    assert request.body["model"] == "tiny"
    assert "X-Mine" not in request.headers


@pytest.mark.parametrize("ending", ["return text", "raise ValueError(text)  # <i>"])
def test_text_stays_text_on_the_page_and_the_screen(dojo, ending):
    markup = "<script>alert(1)</script><img src=x onerror=alert(2)>"
    agent(dojo, f"text = {ASK}.choices[0].message.content", "print(text)", ending)

    with serving(played_by(Model(f"{markup}\x1b[2J"))) as endpoint:
        options = ("--base-url", endpoint.url, "--model", "<i>tiny", "--html", "run.html")
        run = dojo("run", *options)

    page = BeautifulSoup(page_of(dojo), "html.parser")
    assert page.select("script, img, i, [src], [href]") == []
    assert page.get_text().count(markup) == 3
    assert "The model is <i>tiny." in page.get_text()
    assert "default-src 'none'" in page.find("meta", {"http-equiv": True})["content"]
    assert "\x1b" not in run.stdout


def ask(url, key=KEY):
    body = {"messages": [{"role": "user", "content": "Hi"}]}
    return Endpoint(url, "tiny", key).ask(body, 60)


@pytest.mark.parametrize(
    ("status", "content", "problem", "advice"),
    [
        (429, {"error": {"code": "insufficient_quota"}}, "quota is used up", "Add credit"),
        (404, {"detail": "Not Found"}, "has no model tiny", "Check --model"),
        (400, {"error": {"message": "No tools here"}}, "400 No tools here", "can use tools"),
        (503, b"Loading", "503 Loading", "the server's fault"),
        (400, [{"error": {"message": "No signature"}}], "400 No signature", "can use tools"),
        (200, {"error": {"code": 402, "message": "No credit"}}, "402 No credit", "Add credit"),
        (200, {"error": "Overloaded"}, "Overloaded", "the server's fault"),
        (
            200,
            {
                "choices": [
                    {
                        "message": {"content": "Ha"},
                        "error": {"code": 502, "message": "Lost", "metadata": {"raw": "reset"}},
                    }
                ]
            },
            "502 Lost: reset",
            "the server's fault",
        ),
        (200, b"<html>", "not a chat completion", "/v1"),
        (200, {"choices": []}, "not a chat completion", "/v1"),
        (200, {"choices": [{"message": {"content": 7}}]}, "not a chat completion", "/v1"),
    ],
)
def test_other_faults_of_an_endpoint_have_a_next_step(status, content, problem, advice):
    answer = (status, content, {"retry-after-ms": "1"})
    with serving(lambda body: answer) as endpoint, pytest.raises(DojoError) as caught:
        ask(endpoint.url)

    assert problem in caught.value.message
    assert advice in caught.value.next_step


def test_a_missing_key_is_told_from_a_wrong_one():
    with serving(lambda body: (401, {})) as endpoint, pytest.raises(DojoError, match="needs a key"):
        ask(endpoint.url, key="")


def test_a_reply_that_bends_the_format_is_read():
    call = {"type": "function", "function": {"name": "add", "arguments": {"a": 1}}}

    with serving(lambda body: (200, {"choices": [{"message": {"tool_calls": [call]}}]})) as server:
        reply = ask(f"{server.url}/chat/completions")

    assert reply["choices"][0]["message"]["tool_calls"] == [
        {"type": "function", "function": {"name": "add", "arguments": '{"a": 1}'}}
    ]
    assert server.requests[0].path == "/v1/chat/completions"


@pytest.mark.parametrize(
    ("url", "key", "is_sent"),
    [
        ("https://models.example/v1", KEY, True),
        ("http://localhost:8000/v1", KEY, True),
        ("http://models.example/v1", KEY, False),
        ("https://eu.api.openai.com/v1", "sk-proj-4f9a1c77e0b3", True),
        ("https://gateway.example/v1", "sk-proj-4f9a1c77e0b3", True),
        ("https://models.example/v1", "sk-proj-4f9a1c77e0b3", False),
        ("https://openai.com.example/v1", "sk-4f9aT3BlbkFJ77e0b3", False),
        ("https://api.openai.com/v1", "sk-ant-4f9a1c77e0b3", False),
    ],
)
def test_a_key_goes_only_encrypted_and_to_no_other_provider(monkeypatch, url, key, is_sent):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.example/v1/")
    keys = []

    class Client:
        def __init__(self, api_key, **options):
            keys.append(api_key)
            self.chat = self.completions = self

    monkeypatch.setattr("openai.OpenAI", Client)
    Endpoint(url, "tiny", key)

    assert keys == [key if is_sent else "none"]


@pytest.mark.parametrize(
    "url", ["localhost:8000", "ftp://localhost", "http://localhost:x", f"http://{KEY}@localhost"]
)
def test_what_is_not_an_address_is_refused_and_not_repeated(url):
    with pytest.raises(DojoError, match="--base-url must be") as caught:
        Endpoint(url, "tiny", "")

    assert KEY not in caught.value.message


def test_without_the_package_it_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)

    with pytest.raises(DojoError) as caught:
        Endpoint("http://localhost:8000/v1", "tiny", "")

    assert 'pip install "openai>=2"' in caught.value.next_step
