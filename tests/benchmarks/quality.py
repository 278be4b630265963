"""Compares int8 with f32 by BLEU: t5-small, beam 4, all of newstest2014.

Ends with status 1 if they are more than 0.5 BLEU apart.
"""

import sys
import tempfile
from pathlib import Path

import measure

TOLERANCE = 0.5


def main() -> None:
    arguments = measure.argument_parser(__doc__).parse_args()
    lines = measure.read_newstest(arguments.data, "en")
    references = measure.read_newstest(arguments.data, "de")

    runs = {}
    with tempfile.TemporaryDirectory() as scratch:
        for precision in ("f32", "int8"):
            translator = measure.build_translator(arguments.heddle, precision, Path(scratch))
            measure.report_progress(f"Translating {len(lines)} lines in {precision}")
            runs[precision] = measure.run_translator([translator, "--beam-size", 4], lines)
    scores = {precision: measure.bleu(run, references) for precision, run in runs.items()}

    print(measure.cpu_name())
    print(f"{measure.MODEL}, beam 4, {len(lines)} lines\n")
    print(f"{'':<6}{'BLEU':>8}{'tokens':>9}")
    for precision, run in runs.items():
        print(f"{precision:<6}{scores[precision]:>8.2f}{run.tokens:>9}")
    difference = scores["int8"] - scores["f32"]
    same = sum(map(str.__eq__, runs["f32"].translations, runs["int8"].translations))
    print(f"\nint8 - f32: {difference:+.2f} BLEU; {same} of {len(lines)} lines are the same")
    if abs(difference) > TOLERANCE:
        sys.exit(f"That is more than {TOLERANCE} BLEU apart.")


if __name__ == "__main__":
    main()
