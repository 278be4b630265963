"""Catalogues in JSON, checked with Python's parser."""

import json

import pytest
from rewriting_text import SAMPLES, SYNTAX, TRANSLATORS, Format

JSON = Format("json")
MESSAGES = (SAMPLES / "messages.json").read_text()
VARIED = '{ "a" :[ "One",1.50e+3 , {"b.c":"Two\\n"},[],{},null ],\n\t"a":"Three", "": "12" }'


def structure(text):
    """All but the strings that are values, with repeated keys and with numbers as spelled."""

    def blank(value):
        if isinstance(value, tuple):
            return value[0], blank(value[1])
        return (
            [blank(each) for each in value]
            if isinstance(value, list)
            else isinstance(value, str) or value
        )

    return blank(json.loads(text, object_pairs_hook=list, parse_float=str.encode))


def test_messages():
    before, after = json.loads(MESSAGES), json.loads(JSON.rewrite(MESSAGES))
    assert after["menu"] == {"help": "Helpü", "close window": "Closeü theü windowü"}
    assert after["quote"] == 'Clickü "Nextü" toü continueü.'
    units = {unit["key"]: unit for unit in JSON.units(MESSAGES)}
    assert len(units) == 11
    assert units["menu.help"]["line"] == 5
    assert units["inbox"]["source"] == [["text", before["inbox"]]]


@pytest.mark.parametrize("translator", TRANSLATORS)
@pytest.mark.parametrize("text", [MESSAGES, VARIED], ids=["messages", "varied"])
def test_structure(text, translator):
    assert structure(JSON.rewrite(text, translator)) == structure(text)


def test_only_strings_change():
    assert JSON.rewrite(VARIED).replace("ü", "") == VARIED
    assert [unit["key"] for unit in JSON.units(VARIED)] == ["a.0", "a.2.b.c", "a"]
    assert json.loads(JSON.rewrite('["a"]', f"text={SYNTAX}")) == [SYNTAX]


def test_saved_forms():
    JSON.check_saved_forms(MESSAGES)


@pytest.mark.parametrize(
    ("text", "translated"),
    [
        (r'["caf\u00e9 \ud83d\ude00"]', r'["caf\u00e9\u00fc \ud83d\ude00"]'),
        (r'["caf\u00e9", "é"]', '["caféü", "éü"]'),
        (r'["a \\u"]', r'["aü \\u"]'),
        ('// "a"\n{"b": /* "c" */ "d"} // e', '// "a"\n{"b": /* "c" */ "dü"} // e'),
    ],
)
def test_spelling(text, translated):
    assert JSON.rewrite(text) == translated


def test_browser_extension():
    placeholders = {"user": {"content": "$1", "example": "Ann"}}
    entry = {"message": "Hello $USER$", "description": "A note", "placeholders": placeholders}
    translated = json.loads(JSON.rewrite(json.dumps({"hello": entry})))
    assert translated == {"hello": entry | {"message": "Helloü $USER$"}}


@pytest.mark.parametrize(
    ("catalogue", "sources"),
    [
        ({"a": {"message": "One", "description": "Two"}, "b": "Three"}, ["One", "Two", "Three"]),
        ({"a": {"title": "One", "message": "Two"}}, ["One", "Two"]),
        ({"a": {"description": "Note", "defaultMessage": "One"}}, ["One"]),
        ([{"id": "app.a", "defaultMessage": "One", "file": "a.js"}], ["One"]),
        ({"$schema": "Note", "@metadata": {"authors": ["Ann"]}, "a": "One"}, ["One"]),
    ],
)
def test_kinds_of_catalogue(catalogue, sources):
    assert JSON.sources(json.dumps(catalogue)) == sources


def test_arb():
    catalogue = {"@@locale": "en", "a": "One", "@a": {"description": "Note"}}
    text = json.dumps(catalogue)
    translated = json.loads(JSON.rewrite(text, pair="en-pt-BR"))
    assert translated == catalogue | {"@@locale": "pt_BR", "a": "Oneü"}
    assert JSON.rewrite(text, "none") == text


def test_nul_is_a_warning():
    text = '{"a": "b\\u0000"}'
    assert JSON.rewrite(text, warning="line 1: warning: a is left untranslated") == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: expected a value"),
        ('{"a": "b"}\n{"a": "c"}\n', "line 2: there is more after the end of the JSON value"),
        ('{"a": "b",\n}', "line 2: JSON allows no comma"),
        ('{"a": "b"\n"c": "d"}', "line 2: expected ',' or '}'"),
        ('{"a": "b"\n\n', "line 1: expected ',' or '}'"),
        ("{\n'a': 1}", "line 2: expected a key"),
        ('{"a" 1}', "line 1: expected ':'"),
        ('["a\n"]', "line 1: a string lacks its closing"),
        ('["a\\', "line 1: a string lacks its closing"),
        ('["a\tb"]', "line 1: a string has a tab"),
        ('["\\ud800"]', "line 1: a string has an invalid escape"),
        ("[01]", "line 1: expected a value"),
        ("[1] /*", "line 1: a comment lacks"),
        pytest.param("[" * 100_000, "nested more than 512 deep", id="deep"),
    ],
)
def test_malformed(text, message):
    assert message in JSON.error(text)
