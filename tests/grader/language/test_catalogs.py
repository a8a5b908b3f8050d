"""The catalogs keep in step with the English."""

import re
import runpy
from types import SimpleNamespace

import pytest
from support import ROOT

from dojo.grader.language import DOMAINS

tool = SimpleNamespace(**runpy.run_path(str(ROOT / "tools" / "catalogs.py")))
each_catalog = pytest.mark.parametrize(
    ("lang", "domain"), [(lang, domain) for lang in tool.TRANSLATED for domain in DOMAINS]
)

# Placeholders of both styles, code in backticks, markup, options, and the start of a command.
KEPT = re.compile(
    r"\{\{|\}\}|\{[^{}]*\}|%\(\w+\)[\d.]*[a-z]|%%|`[^`]+`|</?(?!nothing>)[a-z][^<>]*>"
    r"|(?<![\w-])--[a-z][a-z-]*",
    re.ASCII,
)
COMMAND = re.compile(r": (dojo [a-z]+[^,.\n]*)$")


def faults(english, translation):
    kept, given = set(KEPT.findall(english)), set(KEPT.findall(translation))
    commands = [command for command in COMMAND.findall(english) if command not in translation]
    # A page formats every text with %, so a bare one would stop it.
    bare = "%" in KEPT.sub("", translation) and "%" not in KEPT.sub("", english)
    return sorted(kept ^ given) + commands + ["%"] * bare


@each_catalog
def test_a_catalog_has_the_texts_that_are_marked_and_is_compiled(lang, domain):
    catalog = tool.read(lang, domain)
    compiled = (tool.CATALOGS / lang / f"{domain}.mo").read_bytes()
    remedy = f"Run: python tools/catalogs.py {domain}"

    assert {entry.id for entry in catalog if entry.id} == set(tool.marked()[domain]), remedy
    assert compiled == tool.compiled(catalog), remedy


@each_catalog
def test_a_catalog_is_complete_and_says_who_translated_it(lang, domain):
    catalog = tool.read(lang, domain)

    assert tool.untranslated(catalog) == []
    assert catalog.last_translator == "model-translated"


@each_catalog
def test_a_translation_keeps_the_placeholders_and_the_code(lang, domain):
    pairs = [
        (entry.id[-1], entry.string[-1]) if entry.pluralizable else (entry.id, entry.string)
        for entry in tool.read(lang, domain)
        if entry.id
    ]

    assert {en: faults(en, text) for en, text in pairs if text and faults(en, text)} == {}


@pytest.mark.parametrize(
    ("english", "translation", "expected"),
    [
        ("Edit {file}, then run `dojo test`.", "`dojo test` 之前先改 {file}。", []),
        ("There is no {file}.", "没有 {文件}。", ["{file}", "{文件}"]),
        ("Due %(date)s", "截止 %(date)d", ["%(date)d", "%(date)s"]),
        ("Use `break`.", "用 `中断`。", ["`break`", "`中断`"]),
        ("Then run: dojo test", "然后运行：dojo 测试", ["dojo test"]),
        ("Add --yes.", "加上--yes。", []),
        ("Full marks", "100%", ["%"]),
    ],
)
def test_what_counts_as_a_fault(english, translation, expected):
    assert faults(english, translation) == expected
