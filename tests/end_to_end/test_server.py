"""`heddle serve` gives other projects' clients what the translator gives."""

import io
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import deepl
import docx
import pytest
import tiny_t5
from commands import HEDDLE, assert_failed, run, succeed, translate
from libretranslatepy import LibreTranslateAPI
from serving import serve

DOCUMENTS = Path(__file__).parent / "documents"
ENGLISH = "The weather is nice today, and the children are playing in the garden."
GERMAN = "Das Wetter ist heute schön, und die Kinder spielen im Garten."
SPANISH = "Hoy hace muy buen tiempo y los niños están jugando en el jardín de su casa."
LINES = [ENGLISH, "Is 1 + 1 = 2 & 50% of 4?", "", "She said: “Don't go!” He went.", ENGLISH]
POST = '<p>I have read <a href="https://example.org/?a=1&amp;b=2">the new book</a> twice.</p>'


@pytest.fixture(scope="module")
def expected(ende):
    return translate(ende, lines=LINES)


@pytest.fixture(scope="module")
def expected_post(ende):
    return translate(ende, "--format", "html", lines=[POST])[0]


@pytest.fixture
def deepl_client(server):
    return deepl.Translator("any", server_url=server.url)


def test_libretranslatepy(server, expected):
    client = LibreTranslateAPI(server.url)
    assert client.translate("\r\n".join(LINES), "en", "de") == "\r\n".join(expected)
    assert client.translate(ENGLISH, "auto", "de") == expected[0]
    assert "enfants" in client.translate(ENGLISH, "en", "fr")
    assert [client.detect(text)[0]["language"] for text in (GERMAN, SPANISH)] == ["de", "es"]
    assert {"code": "en", "name": "English", "targets": ["de", "fr", "ro"]} in client.languages()


def test_deepls_client(deepl_client, expected, expected_post):
    before = deepl_client.get_usage().character.count
    results = deepl_client.translate_text(LINES, source_lang="EN", target_lang="DE")
    assert [result.text for result in results] == expected
    assert [result.billed_characters for result in results] == [len(line) for line in LINES]
    usage = deepl_client.get_usage()
    assert usage.character.count - before == sum(map(len, LINES))
    assert not usage.any_limit_reached

    result = deepl_client.translate_text(POST, target_lang="de", tag_handling="html")
    assert (result.text, result.detected_source_lang) == (expected_post, "EN")
    assert deepl_client.translate_text(ENGLISH, target_lang="EN-US").text == ENGLISH
    wrapped = ENGLISH.replace(" children ", " children\n")
    joined = deepl_client.translate_text(wrapped, target_lang="DE", split_sentences="nonewlines")
    assert joined.text.split() == expected[0].split()
    assert [each.code for each in deepl_client.get_source_languages()] == ["EN"]
    assert [each.code for each in deepl_client.get_target_languages()] == ["DE", "FR", "RO"]


def test_deepls_text_is_not_split_on_request(deepl_client, ende):
    text = "I bought a new lamp. It is very bright."
    [whole], [split] = translate(ende, "--raw", lines=[text]), translate(ende, lines=[text])
    assert whole != split
    for setting, wanted in (("0", whole), ("1", split), ("nonewlines", split)):
        options = {"source_lang": "EN", "target_lang": "DE", "split_sentences": setting}
        assert deepl_client.translate_text(text, **options).text == wanted


@pytest.mark.parametrize(
    "head", ["<meta charset=latin1>", "<!DOCTYPE html>", '<?xml version="1.0" encoding="cp1252"?>']
)
def test_only_a_file_of_html_has_an_encoding(server, deepl_client, head):
    german = server.translate("The door is open.")
    assert "Tür" in german
    page, wanted = f"{head}<p>The door is open.</p>", f"{head}<p>{german}</p>"
    assert server.translate(page, format="html") == wanted
    assert server.translate(page + "<!--é-->", format="html") == wanted + "<!--é-->"
    options = {"source_lang": "EN", "target_lang": "DE", "tag_handling": "html"}
    assert deepl_client.translate_text(page, **options).text == wanted
    download = server.download(server.upload("a.html", page))
    assert download.content == wanted.encode("ascii", "xmlcharrefreplace")


def test_deepls_ignored_tags(deepl_client):
    text = 'Open <x id="1">the door</x> and <x id="2"/> close the window.'
    result = deepl_client.translate_text(
        text, source_lang="EN", target_lang="DE", tag_handling="xml", ignore_tags="x,y"
    ).text
    for part in ('<x id="1">the door</x>', '<x id="2"/>', "Fenster"):
        assert part in result


@pytest.mark.parametrize(
    ("options", "mention"),
    [
        ({"target_lang": "JA"}, "JA is not supported"),
        ({"formality": "more"}, "formality"),
        ({"glossary": "abc", "source_lang": "EN"}, "glossary_id"),
        ({"tag_handling": "tex"}, "tag_handling"),
    ],
)
def test_deepls_errors(deepl_client, options, mention):
    with pytest.raises(deepl.DeepLException, match=f"Bad request, message: .*{mention}"):
        deepl_client.translate_text(ENGLISH, **{"target_lang": "DE", **options})


def test_a_form_may_repeat_a_text(server, expected):
    fields = {"text": LINES, "source_lang": "EN", "target_lang": "de"}
    translations = server.post("/v2/translate", data=fields).json()["translations"]
    assert [each["text"] for each in translations] == expected


def test_as_mastodon_asks(server, expected_post):
    """It sends a post with its warning and its poll's options, and a null key if it has none."""
    answer = server.ask([POST, "Yes", ""], "auto", "de", format="html", api_key=None).json()
    assert answer["translatedText"] == [expected_post, "Ja", ""]
    assert '<a href="https://example.org/?a=1&amp;b=2">' in expected_post
    assert [each["language"] for each in answer["detectedLanguage"]] == ["en"] * 3
    assert [(each["index"], each["code"]) for each in answer["warnings"]] == [
        (1, "language-guessed")
    ]
    languages = server.get("/languages", headers={"Content-Type": "application/json"}).json()
    assert {each["code"]: each["targets"] for each in languages}["de"] == []


def test_each_text_has_its_own_language(server, expected):
    answer = server.ask([GERMAN, ENGLISH], "auto", "de-AT").json()
    assert answer["translatedText"] == [GERMAN, expected[0]]
    assert [each["language"] for each in answer["detectedLanguage"]] == ["de", "en"]
    assert "from Spanish (es)" in server.ask(SPANISH, "auto").json()["error"]


def test_a_word_and_a_quoted_line_are_translated(server, expected):
    assert server.ask("Hello", "auto", "de").json()["translatedText"] == "Hallo"
    assert server.ask("你好", "auto", "de").status_code == 400
    answer = server.ask(f"{GERMAN} {GERMAN}\n{ENGLISH}", "auto", "de").json()
    assert answer["translatedText"] == f"{GERMAN} {GERMAN}\n{expected[0]}"


def test_xmls_elements_are_not_htmls(deepl_client):
    text = "<title>The <b>red</b> door is <link>wide open</link>.</title>"
    result = deepl_client.translate_text(
        text, source_lang="EN", target_lang="DE", tag_handling="xml", ignore_tags="link"
    ).text
    for part in ("<title>Die <b>rote</b> Tür", "<link>wide open</link>", "</title>"):
        assert part in result


def test_alternatives_are_the_translators_candidates(server, ende):
    [record] = succeed(ende, "--n-best", 3, "--json", lines=[ENGLISH]).stdout.splitlines()
    answer = server.ask(f"{ENGLISH}\n\n{ENGLISH}", alternatives=2).json()
    texts = [answer["translatedText"], *answer["alternatives"]]
    assert len(set(texts)) == 3
    for text in texts:
        first, blank, last = text.split("\n")
        assert (first, blank) == (last, "")
        assert json.dumps(first, ensure_ascii=False) in record


def test_warnings_reach_the_client(server, ende):
    text = "Hello.\n" + "The" + " the" * 19
    printed = succeed(ende, "--pair", "en-de", lines=text.split("\n")).stderr
    warnings = server.ask(text).json()["warnings"]
    assert {warning["line"] for warning in warnings} == {2}
    assert all(warning["message"] in printed for warning in warnings)
    fields = {"text": text, "source_lang": "EN", "target_lang": "DE"}
    assert (
        server.post("/v2/translate", data=fields).json()["translations"][0]["warnings"] == warnings
    )


def test_clients_at_once_each_get_their_own(server, ende):
    lines = [f"Room {number} is open." for number in range(32)]
    with ThreadPoolExecutor(len(lines)) as pool:
        assert list(pool.map(server.translate, lines)) == translate(ende, lines=lines)


@pytest.mark.parametrize("name", ["cues.srt", "fence.md", "messages.json"])
def test_files(server, ende, name, tmp_path):
    succeed(ende, "-i", DOCUMENTS / name, "-o", tmp_path / name)
    download = server.download(server.upload(name, (DOCUMENTS / name).read_bytes(), "auto"))
    assert download.content == (tmp_path / name).read_bytes()
    assert download.headers["Content-Disposition"].endswith(name.replace(".", "_de."))


def test_a_word_file(server, expected):
    document, saved = docx.Document(), io.BytesIO()
    document.add_paragraph(ENGLISH)
    document.save(saved)
    download = server.download(server.upload("Report.DOCX", saved.getvalue()))
    assert docx.Document(io.BytesIO(download.content)).paragraphs[0].text == expected[0]


def test_metrics_and_log_hold_no_text(server):
    counted = 'heddle_requests_total{route="/translate",status="200"}'
    timed = 'heddle_request_duration_seconds_count{route="/translate"}'
    before = server.metric(counted), server.metric(timed), len(server.log().splitlines())
    server.post("/translate?q=secret&source=en&target=de&api_key=secret")
    server.get("/secret")
    server.download(server.upload("secret.txt", "secret"))
    lines = server.log().splitlines()[before[2] :]
    assert [line.split()[1:5] for line in lines] == [
        ["127.0.0.1", "POST", "/translate", "200"],
        ["127.0.0.1", "GET", "other", "404"],
        ["127.0.0.1", "POST", "/translate_file", "200"],
        ["127.0.0.1", "GET", "/download_file/*", "200"],
    ]
    assert (server.metric(counted), server.metric(timed)) == (before[0] + 1, before[1] + 1)
    assert "secret" not in server.log() + server.get("/metrics").text


def test_a_glossary_and_a_memory_are_for_one_pair(server, t5_library, tmp_path):
    (tmp_path / "terms.tsv").write_text("garden\tSchrebergarten\n")
    (tmp_path / "memory.tsv").write_text("Good night.\tFais de beaux rêves.\n")
    flags = [
        "--glossary",
        f"en-de={tmp_path}/terms.tsv",
        "--memory",
        f"en-fr={tmp_path}/memory.tsv",
    ]
    with serve(t5_library, *flags) as own:
        assert "Schrebergarten" in own.translate(ENGLISH)
        assert own.translate("Good night.", target="fr") == "Fais de beaux rêves."
        assert own.translate(ENGLISH, target="fr") == server.translate(ENGLISH, target="fr")
        assert own.translate("Good night.") == server.translate("Good night.")
        (tmp_path / "terms.tsv").write_bytes(b"garden\t\xff\n")
        failed = own.ask(ENGLISH)
        assert failed.status_code == 500
        assert failed.json() == {"error": "The server cannot read its glossary or memory"}
        assert f"{tmp_path}/terms.tsv" in own.log()

    def start(*flags):
        return run(HEDDLE, "serve", t5_library, "--listen", "127.0.0.1:0", *flags)

    assert_failed(start("--glossary", tmp_path / "terms.tsv"), "several pairs", "en-de=")
    assert_failed(start("--memory", f"de-fr={tmp_path}/memory.tsv"), "de-fr")
    (tmp_path / "broken.tmx").write_text("<tmx><body>")
    assert_failed(start("--memory", f"en-de={tmp_path}/broken.tmx"), "broken.tmx")


def test_a_model_is_compiled_once_and_joins_another_through_english(t5_library, server, tmp_path):
    """The tiny model knows no German, so a memory stands in for what it would have learnt."""
    folder, cache = tmp_path / "tiny", tmp_path / "cache"
    tiny_t5.save(folder)
    config = json.loads((folder / "config.json").read_text())
    tasks = {"task_specific_params": {"translation_de_to_en": {"prefix": "the house: "}}}
    (folder / "config.json").write_text(json.dumps(config | tasks))
    (tmp_path / "memory.tsv").write_text(f"{GERMAN}\t{ENGLISH}\n")
    arguments = [folder, shutil.copy(t5_library, tmp_path / "renamed"), "--precision", "f32"]
    arguments += ["--pair", "de-en", "--memory", f"de-en={tmp_path}/memory.tsv"]

    with serve(*arguments, XDG_CACHE_HOME=str(cache)) as both:
        assert "cached" in both.log()
        assert "LLVM" not in Path(f"/proc/{both.process.pid}/maps").read_text()
        assert both.translate(GERMAN, "auto", "fr") == server.translate(ENGLISH, target="fr")
        languages = both.get("/languages").json()
        assert {each["code"]: each["targets"] for each in languages}["de"] == ["en", "fr", "ro"]
        client = deepl.Translator("any", server_url=both.url)
        assert "EN-GB" in [each.code for each in client.get_target_languages()]
        assert client.translate_text(GERMAN, target_lang="EN-GB").text == ENGLISH
        catalogue = (DOCUMENTS / "tiny.po").read_bytes()
        assert "through English" in both.upload("a.po", catalogue, "de", "fr").json()["error"]
        assert "choose it" in both.upload("a.po", catalogue, "auto", "fr").json()["error"]
    assert [path.suffix for path in (cache / "heddle/libraries").iterdir()] == [".so"]
    with serve(*arguments, XDG_CACHE_HOME=str(cache)) as again:
        assert "cached" not in again.log()


def test_a_language_has_several_codes(tmp_path):
    tiny_t5.save(folder := tmp_path / "tiny")
    config = json.loads((folder / "config.json").read_text())
    tasks = {"task_specific_params": {"translation_nb_to_id": {"prefix": "the house: "}}}
    (folder / "config.json").write_text(json.dumps(config | tasks))
    (tmp_path / "memory.tsv").write_text("Huset\tRumah\n")
    flags = ["--precision", "f32", "--pair", "nb-id", "--memory", tmp_path / "memory.tsv"]
    with serve(folder, *flags, XDG_CACHE_HOME=str(tmp_path / "cache")) as own:
        for source, target in (("nb", "id"), ("no-NO", "in"), ("NOB", "ind")):
            assert own.translate("Huset", source, target) == "Rumah"
        assert own.ask("Huset", "nn", "id").json()["error"] == "nn is not supported"
        assert [each["name"] for each in own.get("/languages").json()] == [
            "Indonesian",
            "Norwegian",
        ]


def test_what_cannot_be_served(server, t5_library, ende):
    for model in (ende, DOCUMENTS / "fence.md"):
        assert_failed(run(HEDDLE, "serve", model, "--listen", "0"), model, "--emit library")
    assert_failed(run(HEDDLE, "serve", t5_library, "--listen", server.port), "already in use")
    for flags in (["--pair", "en-de"], ["--listen", "localhost:65536"], ["--max-body", "0"]):
        result = run(HEDDLE, "serve", t5_library, *flags)
        assert (result.returncode, flags[0] in result.stderr) == (2, True)
