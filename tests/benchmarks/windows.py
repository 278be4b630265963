"""Compares t5-small's translator for Windows, under Wine, with the one for Linux.

It fails if a line differs, or if Wine's speed is under 90% of Linux's.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import measure

LINES = 200


def compare(linux: Path, windows: Path, lines: list[str], threads: int, repeats: int) -> bool:
    """Prints a row of the table, and returns whether it meets the aims."""
    commands: list[measure.Command] = [[linux], ["wine", windows]]
    # They take turns, so that a slow spell of the machine falls on both.
    rounds = [
        [measure.run_translator(each, lines, flags=["--threads", threads]) for each in commands]
        for _ in range(repeats)
    ]
    ours, theirs = (min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True))
    same = sum(a == b for a, b in zip(ours.translations, theirs.translations, strict=True))
    print(
        f"| {threads} | {same} of {len(lines)} | {ours.tokens / ours.seconds:,.0f} "
        f"| {theirs.tokens / theirs.seconds:,.0f} | {ours.seconds / theirs.seconds:.0%} |"
    )
    return same == len(lines) and ours.seconds / theirs.seconds >= 0.9


def main() -> int:
    parser = measure.argument_parser(__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="the best run counts")
    parser.add_argument(
        "--built", type=Path, nargs=2, metavar=("LINUX", "EXE"), help="translators to use"
    )
    arguments = parser.parse_args()
    lines = measure.read_newstest(arguments.data, "en")[:LINES]

    with tempfile.TemporaryDirectory() as scratch:
        folder, target = Path(scratch), ["--target", "x86_64-windows"]
        linux, windows = arguments.built or (
            measure.build_translator(arguments.heddle, "int8", folder),
            measure.build_translator(arguments.heddle, "int8", folder, flags=target).with_suffix(
                ".exe"
            ),
        )
        os.environ.update(WINEPREFIX=scratch, WINEDEBUG="-all", WINEDLLOVERRIDES="mscoree,mshtml=")
        # Starting Wine's own services stands for booting Windows, and so is not timed.
        subprocess.run(["wineserver", "--persistent"], check=True)
        try:
            measure.execute(["wineboot"])
            print(f"{measure.cpu_name()}, {measure.execute(['wine', '--version']).stdout}")
            print("| threads | same lines | Linux, tokens/s | Wine, tokens/s | ratio |")
            print("|---:|---:|---:|---:|---:|")
            meets = [compare(linux, windows, lines, n, arguments.repeats) for n in (1, 2)]
        finally:
            subprocess.run(["wineserver", "--kill"], check=True)
    return 0 if all(meets) else 1


if __name__ == "__main__":
    sys.exit(main())
