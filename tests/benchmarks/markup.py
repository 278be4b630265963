"""Measures how well t5-small's translator keeps inline tags, and how it follows a glossary."""

import json
import random
import re
import string
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import measure
from sacrebleu import corpus_bleu, corpus_chrf

TAG = re.compile(r"</?(\w+)[^<>]*>")


def read_records(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in measure.split_lines(path.read_text())]


def translate(translator: Path, lines: list[str], *flags: str | Path) -> list[str]:
    return measure.split_lines(measure.execute([translator, *flags], lines).stdout)


def tagged_texts(line: str) -> list[tuple[str, str]] | None:
    """The name and the text of each pair of tags, or None if they are not well nested."""
    pairs, stack = [], []
    for tag in TAG.finditer(line):
        if tag[0].startswith("</"):
            if not stack or stack[-1][1] != tag[1]:
                return None
            opening = stack.pop()
            pairs.append((opening.start(), tag[1], TAG.sub("", line[opening.end() : tag.start()])))
        elif not tag[0].endswith("/>"):
            stack.append(tag)
    return None if stack else [(name, text) for _, name, text in sorted(pairs)]


def inside_tags(outputs: list[str], references: list[str]) -> tuple[list[str], list[str]]:
    """Matches the nth pair of a name in a reference with the nth of that name in its output."""
    found, wanted = [], []
    for output, reference in zip(outputs, references, strict=True):
        ours = tagged_texts(output) or []
        for name, text in tagged_texts(reference) or []:
            match = next((pair for pair in ours if pair[0] == name), None)
            if match:
                ours.remove(match)
            found.append(match[1] if match else "")
            wanted.append(text)
    return found, wanted


def report_tags(translator: Path, records: list[dict[str, Any]]) -> None:
    sources, references = [r["en"] for r in records], [r["de"] for r in records]
    outputs = translate(translator, sources)
    plain = translate(translator, [TAG.sub("", line) for line in sources])
    whole = sum(
        Counter(tag[0] for tag in TAG.finditer(output))
        == Counter(tag[0] for tag in TAG.finditer(source))
        and tagged_texts(output) is not None
        for source, output in zip(sources, outputs, strict=True)
    )
    bare = [[TAG.sub("", line) for line in references]]
    found, wanted = inside_tags(outputs, references)
    print(f"lines with every tag, well nested: {whole} of {len(sources)}")
    print(
        f"BLEU without the tags: {corpus_bleu([TAG.sub('', line) for line in outputs], bare).score:.2f}"
    )
    print(f"BLEU of the bare text: {corpus_bleu(plain, bare).score:.2f}")
    print(f"chrF inside the tags: {corpus_chrf(found, [wanted]).score:.1f}")
    print(
        f"hyphens after an opening tag: {sum(len(re.findall(r'<[a-z]+>-', line)) for line in outputs)}"
    )


def report_terms(translator: Path, records: list[dict[str, Any]], scratch: Path) -> None:
    """Each sentence has a glossary of its own, as the set gives some words different terms."""
    groups: list[tuple[dict[str, str], list[int]]] = []
    for index, record in enumerate(records):
        # Sentences can share a run if neither has a word that begins like a term of the other's.
        def clashes(terms: dict[str, str], other: dict[str, Any]) -> bool:
            return any(
                term.lower()[:-1] in other["en"].lower() and other["terms"].get(term) != target
                for term, target in terms.items()
            )

        for terms, members in groups:
            if not clashes(terms, record) and not any(
                clashes(record["terms"], records[m]) for m in members
            ):
                terms.update(record["terms"])
                members.append(index)
                break
        else:
            groups.append((dict(record["terms"]), [index]))

    guided = {}
    for terms, members in groups:
        (glossary := scratch / "terms.tsv").write_text(
            "".join(f"{s}\t{t}\n" for s, t in terms.items())
        )
        lines = translate(translator, [records[m]["en"] for m in members], "--glossary", glossary)
        guided.update(zip(members, lines, strict=True))
    for name, outputs in [
        ("unaided", translate(translator, [r["en"] for r in records])),
        ("with the glossary", [guided[index] for index in range(len(records))]),
    ]:
        uses = [
            (t.lower(), line.lower())
            for r, line in zip(records, outputs, strict=True)
            for t in r["terms"].values()
        ]
        exact = sum(term in line for term, line in uses) / len(uses)
        stems = sum(
            all(word[: max(4, len(word) - 2)] in line for word in term.split())
            for term, line in uses
        ) / len(uses)
        bleu = corpus_bleu(outputs, [[r["de"] for r in records]]).score
        print(
            f"{name}: {stems:.1%} of the terms with any ending, {exact:.1%} as given; BLEU {bleu:.2f}"
        )


def report_large_glossary(translator: Path, lines: list[str], scratch: Path) -> None:
    letters = random.Random(1)

    def word() -> str:
        return "".join(letters.choices(string.ascii_lowercase, k=9))

    (glossary := scratch / "large.tsv").write_text(
        "".join(f"{word()} {word()}\t{word()}\n" for _ in range(50_000))
    )
    command: list[str | Path] = [translator, "--threads", "1"]
    rounds = [
        [
            measure.execute(words, lines).seconds
            for words in (command, [*command, "--glossary", glossary])
        ]
        for _ in range(3)
    ]
    without, with_it = map(min, zip(*rounds, strict=True))
    print(
        f"50,000 terms that do not occur: {with_it:.2f} s against {without:.2f}, {with_it / without:.3f}x"
    )


def main() -> None:
    parser = measure.argument_parser(__doc__, holds="tagged/ende.jsonl and terminology/ende.jsonl")
    parser.add_argument("--translator", type=Path, help="one that is built already")
    parser.add_argument("--part", action="append", choices=["tags", "terms", "time"])
    arguments = parser.parse_args()
    parts = arguments.part or ["tags", "terms", "time"]
    terms = read_records(arguments.data / "terminology/ende.jsonl")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if not (translator := arguments.translator):
            translator = scratch / "ende"
            measure.execute(
                [
                    arguments.heddle,
                    "build",
                    "google-t5/t5-small",
                    "--pair",
                    "en-de",
                    "-o",
                    translator,
                ]
            )
        if "tags" in parts:
            report_tags(translator, read_records(arguments.data / "tagged/ende.jsonl"))
        if "terms" in parts:
            report_terms(translator, terms, scratch)
        if "time" in parts:
            report_large_glossary(translator, [record["en"] for record in terms], scratch)


if __name__ == "__main__":
    main()
