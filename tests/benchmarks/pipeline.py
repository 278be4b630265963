"""Compares the text pipeline with --raw by time and BLEU: t5-small, int8, beam 4, newstest2014.

Ends with status 1 if the pipeline costs more than 5% in time or 0.1 BLEU.
"""

import sys
import tempfile
from pathlib import Path

import measure

MOST_TIME = 0.05
MOST_BLEU = 0.1
MODES: dict[str, measure.Command] = {"raw": ["--raw"], "pipeline": []}


def main() -> None:
    parser = measure.argument_parser(__doc__)
    parser.add_argument("--lines", type=int, metavar="N", help="only N lines, evenly spread")
    parser.add_argument("--rounds", type=int, default=2, metavar="N", help="the fastest counts (2)")
    parser.add_argument("--translator", type=Path, metavar="FILE", help="one that is built already")
    arguments = parser.parse_args()
    lines, references = (measure.read_newstest(arguments.data, side) for side in ("en", "de"))
    if arguments.lines:
        chosen = slice(0, None, max(1, len(lines) // arguments.lines))
        lines, references = (side[chosen][: arguments.lines] for side in (lines, references))

    runs: dict[str, list[measure.Run]] = {mode: [] for mode in MODES}
    with tempfile.TemporaryDirectory() as scratch:
        translator = arguments.translator or measure.build_translator(
            arguments.heddle, "int8", Path(scratch)
        )
        # In turns, so that a machine whose speed drifts favours neither.
        for _ in range(arguments.rounds):
            for mode, flags in MODES.items():
                measure.report_progress(f"Translating {len(lines)} lines: {mode}")
                runs[mode].append(
                    measure.run_translator([translator.resolve()], lines, flags=flags)
                )
    best = {mode: min(found, key=lambda run: run.seconds) for mode, found in runs.items()}
    scores = {mode: measure.bleu(run, references) for mode, run in best.items()}

    print(measure.cpu_name())
    print(f"{measure.MODEL}, beam 4, {len(lines)} lines\n")
    print(f"{'':<10}{'seconds':>9}{'BLEU':>8}{'tokens':>9}")
    for mode, run in best.items():
        print(f"{mode:<10}{run.seconds:>9.2f}{scores[mode]:>8.2f}{run.tokens:>9}")
    slower = best["pipeline"].seconds / best["raw"].seconds - 1
    difference = scores["pipeline"] - scores["raw"]
    print(f"\npipeline - raw: {slower:+.1%} time, {difference:+.2f} BLEU")
    if slower > MOST_TIME or difference < -MOST_BLEU:
        sys.exit(f"That costs more than {MOST_TIME:.0%} in time or {MOST_BLEU} BLEU.")


if __name__ == "__main__":
    main()
