"""What well-known libraries load or build only when they are first used.

The fork server does that once, so that no student's process has to. Each step is only a saving:
if one fails with another version of its library, the student's own code does the work.
"""

import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

_HTTP = ("httpcore2", "anyio._backends._asyncio")
_KEY = "unused"


def use_loaded_libraries() -> None:
    steps = {"pydantic": _pydantic, "openai": _openai, "anthropic": _anthropic, "pandas": _pandas}
    for library, step in steps.items():
        if library in sys.modules:
            with suppress(Exception):
                step()


def _pydantic() -> None:
    pydantic = import_module("pydantic")
    model = pydantic.create_model("Sample", words=(list[str], pydantic.Field(min_length=1)))
    model.model_validate_json(model(words=["one"]).model_dump_json())
    model.model_json_schema()


def _openai() -> None:
    with _idle_client("openai", "OpenAI") as client:
        _ = client.chat.completions, client.responses
    call = {"id": "", "type": "function", "function": {"name": "", "arguments": ""}}
    choice = {"message": {"role": "assistant", "content": "", "tool_calls": [call]}}
    import_module("openai.types.chat").ChatCompletion.construct(choices=[choice], usage={})
    _http()


def _anthropic() -> None:
    with _idle_client("anthropic", "Anthropic") as client:
        _ = client.messages
    _http()


def _pandas() -> None:
    pandas = import_module("pandas")
    table = pandas.DataFrame({"when": ["2000-01-02"] * 2, "word": ["a", None], "size": [1.5, 2]})
    table["when"] = pandas.to_datetime(table["when"])
    pandas.testing.assert_frame_equal(table, table.copy())
    repr(table.merge(table, on="when").describe())
    table.fillna("").groupby("word")["size"].mean().sort_values().to_csv()


def _idle_client(library: str, name: str) -> Any:
    """It sends nothing, so it needs no certificates. Those of some Pythons cannot be read here."""
    sdk = import_module(library)
    return getattr(sdk, name)(api_key=_KEY, http_client=sdk.DefaultHttpxClient(verify=False))


def _http() -> None:
    for module in _HTTP:
        import_module(module)
