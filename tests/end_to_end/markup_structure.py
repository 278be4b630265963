"""Takes HTML and Markdown through heddle-rewrite, and tells their structure with other parsers."""

import subprocess
from pathlib import Path

import html5lib
from commands import BINARIES, TIMEOUT_SECONDS
from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin

DOCUMENTS = Path(__file__).parent / "documents"

HOSTILE = (
    "1. *a* _b_ `c` <i>&amp;</i> [d](e) | \"f\" 'g' --> ~~h~~ $i$ "
    "\\\n\n# j\x01 http://k.org ![l] \\"
)
TRANSLATORS = ["words", "reverse", "empty", f"text={HOSTILE}"]
TRANSLATOR_NAMES = ["words", "reverse", "empty", "hostile"]

TRANSLATED_ATTRIBUTES = {"alt", "title", "placeholder", "aria-label", "label", "value", "content"}
EMPHASIS_TAGS = {"em": "em", "strong": "strong", "s": "del"}

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKDOWN.use(footnote_plugin, inline=False, move_to_end=False)


def run_rewrite(format_name, translator, data, pair="en-de"):
    return subprocess.run(
        [BINARIES / "heddle-rewrite", format_name, translator, pair],
        input=data.encode() if isinstance(data, str) else data,
        capture_output=True,
        timeout=TIMEOUT_SECONDS,
        check=False,
    )


def rewrite(format_name, translator, text, pair="en-de"):
    """The new text, which must come without a warning."""
    result = run_rewrite(format_name, translator, text, pair)
    assert (result.returncode, result.stderr.decode()) == (0, "")
    return result.stdout.decode()


def parse_html(text):
    return html5lib.parse(text, namespaceHTMLElements=False)


def html_structure(text, ordered=True):
    """The tree without its text, and with None for each attribute that may be translated."""

    def describe(element):
        if not isinstance(element.tag, str):
            return ("comment", element.text)
        changing = TRANSLATED_ATTRIBUTES | {"lang"}
        attributes = {
            name: None if name in changing else value
            for name, value in element.attrib.items()
            if (element.tag, name) != ("option", "value")
        }
        children = [describe(child) for child in element]
        is_code = element.tag in ("code", "kbd", "pre", "script", "style", "textarea")
        code = "".join(element.itertext()) if is_code else None
        return (element.tag, attributes, code, children if ordered else sorted(children, key=repr))

    return describe(parse_html(text))


def html_text(text):
    return " ".join("".join(parse_html(text).itertext()).split())


def tags_of(html):
    """The tags and comments in some HTML, whether or not they are balanced."""
    tokens = html5lib._tokenizer.HTMLTokenizer(html)
    return [
        (token["type"], token.get("name", ""), dict(token["data"]).get("href"))
        if "name" in token and "data" in token
        else ("comment",)
        for token in tokens
        if "name" in token or token["type"] == html5lib.constants.tokenTypes["Comment"]
    ]


def inline_structure(tokens):
    """Emphasis counts as its tags, which is how it is written where delimiters do not work."""
    found = []
    for token in tokens:
        if token.tag in EMPHASIS_TAGS:
            found += tags_of(f"<{'/' * (token.nesting < 0)}{EMPHASIS_TAGS[token.tag]}>")
        elif token.type == "html_inline":
            found += tags_of(token.content)
        elif token.type not in ("text", "softbreak"):
            target = token.attrGet("href") or token.attrGet("src") or ""
            code = token.content if token.type == "code_inline" else token.meta.get("label")
            found.append((token.type, "#" if target.startswith("#") else target, code))
    return found


def markdown_structure(text, ordered=True):
    """The blocks, with their code and the markup in their text."""
    structure = []
    for token in MARKDOWN.parse(text):
        if token.type in ("inline", "html_block"):
            found = tags_of(token.content) if token.children is None else None
            found = inline_structure(token.children) if found is None else found
            structure.append(found if ordered else sorted(found, key=repr))
        else:
            structure.append((token.type, token.tag, token.hidden, token.info, token.content))
    return structure


def keeps_order(translator):
    return translator != "reverse"
