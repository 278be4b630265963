"""A translator gives one line out for each line in."""

import json
import re

import pytest
from commands import assert_failed, run, split_lines, succeed, translate
from sentences import GREETING, GREETING_IN_GERMAN


def test_translates_standard_input(ende):
    assert translate(ende, lines=[GREETING]) == [GREETING_IN_GERMAN]


def test_translates_a_file_whose_last_line_has_no_newline(ende, tmp_path):
    (tmp_path / "in").write_text(f"{GREETING}\n{GREETING}")
    assert succeed(ende, "-i", tmp_path / "in", "-o", tmp_path / "out").stdout == ""
    assert split_lines((tmp_path / "out").read_bytes().decode()) == [GREETING_IN_GERMAN] * 2


def test_writes_capitals_that_the_vocabulary_lacks(ende):
    words = {
        "Austria is a small country.": ["Österreich"],
        "Egypt needs more oil.": ["Ägypten", "Öl"],
        "Open the door.": ["Öffnen"],
    }
    for flags in [[], ["-b", 1]]:
        translations = translate(ende, "--strict", *flags, lines=list(words))
        for translation, expected in zip(translations, words.values(), strict=True):
            assert re.findall(r"\b[ÄÖ]\w+", translation) == expected


def test_no_input_gives_no_output(ende):
    assert translate(ende, lines=[]) == []


def test_blank_lines_stay_blank(ende):
    translations = translate(ende, "--raw", lines=["", GREETING, "", "", GREETING, ""])
    assert translations == ["", GREETING_IN_GERMAN, "", "", GREETING_IN_GERMAN, ""]


def test_a_line_that_is_too_long_is_reported_and_the_others_translated(ende):
    result = run(ende, "--raw", lines=[GREETING, "", "house " * 1100, GREETING])
    assert result.returncode == 1
    assert split_lines(result.stdout) == [GREETING_IN_GERMAN, "", "", GREETING_IN_GERMAN]
    [message] = result.stderr.splitlines()
    assert re.search(r"(line |:)3\b", message)
    assert "1024" in message


def test_a_line_within_the_limit_is_translated(ende):
    [translation] = translate(ende, "--raw", "--max-length", 8, lines=["house " * 1000])
    assert translation


def test_max_length_cuts_a_translation_short_and_stats_counts_it(ende):
    result = succeed(ende, "--raw", "-b", 1, "--max-length", 2, "--stats", lines=[GREETING])
    assert result.stdout == "Das Wetter\n"
    assert "output tokens: 2" in result.stderr.splitlines()


def test_a_paragraph_keeps_its_sentences_spans_and_layout(ende):
    line = f"\t{GREETING}  {GREETING} 🌞 We sent {{count}} letters to info@example.org."
    result = succeed(ende, "--strict", lines=[line, "10³ → 42"])
    first, second = split_lines(result.stdout)
    assert first.startswith(f"\t{GREETING_IN_GERMAN}  {GREETING_IN_GERMAN} 🌞 Wir ")
    assert "{count}" in first
    assert "info@example.org" in first
    assert second == "10³ → 42"


def test_a_warning_names_its_line_and_fails_a_strict_run(ende):
    result = run(ende, "--strict", lines=[GREETING, "You have been invited to %s by %s."])
    assert result.returncode == 1
    assert "%2$s" in result.stdout
    assert re.findall(r"line (\d+): warning", result.stderr) == ["2"]


def test_score_agrees_with_the_search(ende, tmp_path):
    found = json.loads(succeed(ende, "--json", "--length-penalty", 0, lines=[GREETING]).stdout)
    (tmp_path / "given").write_text(f"{found['text']}\nDer Hund bellt.\n")
    right, wrong = map(float, translate(ende, "--score", tmp_path / "given", lines=[GREETING] * 2))
    assert right == pytest.approx(found["score"], abs=0.05)
    assert wrong < right - 10


def test_a_missing_input_leaves_an_earlier_output_intact(ende, tmp_path):
    output = tmp_path / "out"
    output.write_text("earlier")
    assert_failed(run(ende, "-i", tmp_path / "absent", "-o", output), tmp_path / "absent")
    assert list(tmp_path.iterdir()) == [output]
    assert output.read_text() == "earlier"


def test_an_unwritable_output_is_refused(ende, tmp_path):
    output = tmp_path / "absent" / "out"
    assert_failed(run(ende, "-o", output, lines=[GREETING]), output)


@pytest.mark.parametrize("flags", [["--beam-size", "0"], ["--threads", "many"], ["--colour"]])
def test_wrong_usage_gives_status_2(ende, flags):
    result = run(ende, *flags)
    assert result.returncode == 2
    assert flags[0] in result.stderr
