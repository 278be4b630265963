"""Draws what speed.py and training.py have recorded with --record, and prints it as a table."""

import argparse
import json
import sys
from dataclasses import asdict, dataclass, replace
from html import escape
from pathlib import Path

import measure

LEFT, BAR, ROW, TOP = 360, 330, 30, 34


@dataclass(frozen=True)
class Result:
    title: str
    peer: str
    speed: float
    """heddle's, over the peer's."""
    rate: float
    ceiling: float
    unit: str


def add_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--record", type=Path, metavar="FILE", help="append, for results.py")


def ceilings(heddle: Path, variables: dict[str, str]) -> dict[str, float]:
    """In GOP/s for f32, int16 and int8, and in GB/s for memory."""
    program = heddle.with_name("heddle-ceiling")
    if not program.exists():
        sys.exit(f"There is no {program}; `scripts/build --tests` makes it")
    rates: dict[str, float] = json.loads(measure.execute([program], [], variables).stdout)
    return rates


def record(arguments: argparse.Namespace, result: Result) -> None:
    if arguments.avx2:
        result = replace(result, title=f"{result.title}, AVX2")
    share = result.rate / result.ceiling
    print(f"  {result.title}: {result.rate:.0f} {result.unit}, {share:.0%} of the ceiling")
    if arguments.record:
        with arguments.record.open("a") as file:
            print(json.dumps(asdict(result)), file=file)


def chart(results: list[Result]) -> str:
    scale = BAR / max(1, *(result.speed for result in results))
    width, height = LEFT + BAR + 60, TOP + ROW * len(results) + 8
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        'font-family="sans-serif" font-size="13">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        f'<text x="{LEFT + scale:.0f}" y="18" text-anchor="middle">the peer</text>',
    ]
    for index, result in enumerate(results):
        top, length = TOP + ROW * index, result.speed * scale
        label = escape(f"{result.title} ({result.peer})")
        parts += [
            f'<text x="{LEFT - 8}" y="{top + 15}" text-anchor="end">{label}</text>',
            f'<rect x="{LEFT}" y="{top}" width="{length:.0f}" height="20" fill="#2b6cb0"/>',
            f'<text x="{LEFT + length + 6:.0f}" y="{top + 15}">{result.speed:.2f}x</text>',
        ]
    parts.append(f'<path d="M{LEFT + scale:.0f} 24V{height - 8}" stroke="#dd6b20"/>')
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    parser.add_argument("chart", type=Path, help="the SVG file to write")
    arguments = parser.parse_args()
    everything = (Result(**json.loads(line)) for line in arguments.records.read_text().splitlines())
    results = list({result.title: result for result in everything}.values())
    if not results:
        sys.exit(f"{arguments.records} is empty")
    arguments.chart.write_text(chart(results))
    print("| | against | heddle's speed | heddle's rate | of the ceiling |\n|---|---|---|---|---|")
    for result in results:
        print(
            f"| {result.title} | {result.peer} | **{result.speed:.2f}x** | {result.rate:.0f} "
            f"{result.unit} | {result.rate / result.ceiling:.0%} of {result.ceiling:.0f} |"
        )


if __name__ == "__main__":
    main()
