"""Times t5-small's attention on a sequence of 512 tokens, beside a baseline: int8, one thread.

The time is that of the attention kernels in --profile. Only one token is decoded, so nearly all of
it is the encoder's. Runs alternate, and each build's fastest counts.
"""

import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import measure
from huggingface_hub import hf_hub_download
from peer import PREFIX
from sentencepiece import SentencePieceProcessor

TOKENS = 512
# The profile counts milliseconds, so the sequence is encoded this many times.
COPIES = 16


@dataclass(frozen=True)
class Timing:
    seconds: float
    giga_operations: float
    percent: float


def sequence_from(lines: list[str]) -> str:
    """The beginning of `lines` that has TOKENS tokens, with the prefix and the end token."""
    pieces = SentencePieceProcessor(model_file=hf_hub_download(measure.MODEL, "spiece.model"))
    tokens = [token for token in pieces.encode(" ".join(lines)) if token != pieces.unk_id()]
    return str(pieces.decode(tokens[: TOKENS - len(pieces.encode(PREFIX)) - 1]))


def time_attention(translator: Path, line: str, variables: dict[str, str]) -> Timing:
    search: measure.Command = ["--beam-size", 1, "--batch-size", 1, "--max-length", 1]
    command: measure.Command = [translator, "--raw", "--threads", 1, "--stats", "--profile"]
    report = measure.execute([*command, *search], [line] * COPIES, variables).stderr
    if f"source tokens: {TOKENS * COPIES}\n" not in report:
        sys.exit(f"The sequence does not have {TOKENS} tokens:\n{report}")
    found = re.findall(r"^ *([\d.]+) +([\d.]+)% +\d+ +([\d.]+) .* attention ", report, re.M)
    rows = [(float(seconds), float(share), float(rate)) for seconds, share, rate in found]
    if not rows:
        sys.exit(f"The profile names no attention kernel:\n{report}")
    return Timing(
        seconds=sum(seconds for seconds, _, _ in rows),
        giga_operations=sum(seconds * rate for seconds, _, rate in rows),
        percent=sum(share for _, share, _ in rows),
    )


def main() -> None:
    parser = measure.argument_parser(__doc__)
    measure.add_baseline(parser)
    parser.add_argument("--avx2", action="store_true", help="hold both builds to AVX2")
    parser.add_argument("--rounds", type=int, default=5, metavar="N", help="default: 5")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")

    line = sequence_from(measure.read_newstest(arguments.data, "en")[:100])
    variables = measure.HOLD_TO_AVX2 if arguments.avx2 else {}
    builds = {"heddle": arguments.heddle, "baseline": arguments.baseline}
    with tempfile.TemporaryDirectory() as scratch:
        translators = {
            name: measure.build_translator(heddle, "int8", Path(scratch), name)
            for name, heddle in builds.items()
            if heddle
        }
        rounds = [
            {name: time_attention(path, line, variables) for name, path in translators.items()}
            for _ in range(arguments.rounds)
        ]
    best = {
        name: min((timings[name] for timings in rounds), key=lambda timing: timing.seconds)
        for name in translators
    }

    print(f"{measure.cpu_name()}, one thread{', held to AVX2' if arguments.avx2 else ''}")
    print(f"{f'Attention on {TOKENS} tokens':<26}{'ms':>8}{'GOP/s':>8}{'of the time':>13}")
    for name, timing in best.items():
        print(
            f"  {name:<24}{1000 * timing.seconds / COPIES:>8.1f}"
            f"{timing.giga_operations / timing.seconds:>8.1f}{timing.percent:>12.0f}%"
        )
    if arguments.baseline:
        ratio = best["baseline"].seconds / best["heddle"].seconds
        print(f"  {'heddle over baseline':<24}{ratio:>7.2f}x")


if __name__ == "__main__":
    main()
