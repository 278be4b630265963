"""Compares heddle's lead over CTranslate2 on a Marian of OPUS-MT's size with that on t5-small.

The Marian has seeded weights, so both engines write a fixed number of tokens for each line, with
both models. All else is as in speed.py.
"""

import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import measure
import speed

# The length of an ordinary sentence of news.
OUTPUT_TOKENS = 30


def prepare_t5(heddle: Path, folder: Path) -> speed.Engines:
    translator = measure.build_translator(heddle, "int8", folder)
    return speed.Engines(translator, speed.convert_for_peer(folder), {}, OUTPUT_TOKENS)


def prepare_marian(heddle: Path, folder: Path) -> speed.Engines:
    model, translator = folder / "model", folder / "translator"
    measure.report_progress("Writing and compiling a seeded Marian")
    measure.execute([sys.executable, Path(__file__).with_name("seeded_marian.py"), model])
    measure.execute([heddle, "build", model, "-o", translator])
    pieces = "source.spm"
    peer = speed.convert_for_peer(folder, str(model), pieces)
    return speed.Engines(translator, peer, {}, OUTPUT_TOKENS, ("--pieces", pieces, "--prefix", ""))


def lead(
    name: str, engines: speed.Engines, case: speed.Case, lines: list[str], rounds: int
) -> float:
    (_, ours), (peer, theirs) = speed.race(engines, case, lines, rounds)
    if not ours.tokens == theirs.tokens == OUTPUT_TOKENS * len(lines):
        sys.exit(f"For {name}, heddle wrote {ours.tokens} tokens and the peer {theirs.tokens}")
    ratio = theirs.seconds / ours.seconds
    print(f"  {name:<10}heddle {ours.seconds:.2f} s; {peer} {theirs.seconds:.2f} s: {ratio:.2f}x")
    return ratio


def main() -> None:
    parser = measure.argument_parser(__doc__)
    parser.add_argument(
        "--case", action="append", choices=["beam", "greedy", "single"], help="default: beam"
    )
    parser.add_argument("--lines", type=int, default=300, metavar="N", help="default: 300")
    parser.add_argument("--rounds", type=int, default=3, metavar="N", help="default: 3")
    arguments = parser.parse_args()
    if min(arguments.lines, arguments.rounds) < 1:
        parser.error("--lines and --rounds must be at least 1")

    lines = measure.read_newstest(arguments.data, "en")[::10][: arguments.lines]
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        t5 = prepare_t5(arguments.heddle, Path(first))
        marian = prepare_marian(arguments.heddle, Path(second))
        print(f"{measure.cpu_name()}, one thread; CTranslate2 {version('ctranslate2')}")
        print(f"int8, {len(lines)} lines, {OUTPUT_TOKENS} output tokens for each")
        for name in arguments.case or ["beam"]:
            print(f"\n{speed.CASES[name].title}")
            race = speed.CASES[name], lines, arguments.rounds
            share = lead("Marian", marian, *race) / lead("t5-small", t5, *race)
            print(f"  Marian's ratio is {share:.0%} of t5-small's", flush=True)


if __name__ == "__main__":
    main()
