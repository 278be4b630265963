"""Checks that the docs' relative links, their anchors and the source paths that they name exist."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LINK = re.compile(r"\]\((?![a-z]+:)([^)#]*)#?([^)]*)\)")
SOURCE_PATH = re.compile(
    r"`((?:cmake|compiler|dialect|frontend|runtime|samples|scripts|tests)/[\w./*-]+)`"
)


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page: Path) -> set[str]:
    """GitHub names a heading by its words in lower case, with hyphens for the spaces."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def faults_of(page: Path, root: Path) -> Iterator[str]:
    text = prose(page)
    for path, anchor in LINK.findall(re.sub(r"`[^`\n]+`", "code", text)):
        target = page.parent / path if path else page
        if not target.exists():
            yield f"there is no file {path}"
        elif anchor and anchor not in anchors(target):
            yield f"{target.name} has no heading #{anchor}"
    for path in SOURCE_PATH.findall(text):
        if not any(root.glob(path)):
            yield f"there is no file {path}"


def main() -> int:
    root = Path(sys.argv[1])
    pages = sorted([*root.glob("*.md"), *root.glob("docs/**/*.md")])
    faults = [f"{page}: {fault}" for page in pages for fault in faults_of(page, root)]
    print(*faults, f"{len(pages)} pages, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
