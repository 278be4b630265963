"""Times a language model in int8 and int4 beside llama.cpp's Q8_0 and Q4_0, on one thread.

The peer must be compiled for this CPU, which `pip install llama-cpp-python gguf` does. Both engines
search greedily from the same tokens, and neither one's start-up counts.
"""

import argparse
import json
import re
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import measure
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PEER = [sys.executable, str(Path(__file__).with_name("llama_peer.py"))]
PEER_FORMATS = {"int8": "Q8_0", "int4": "Q4_0"}


@dataclass(frozen=True)
class Work:
    prompts: int
    prompt_tokens: int
    new_tokens: int
    batch_size: int


WORK = {"batch": Work(32, 64, 32, 32), "single": Work(8, 4, 128, 1)}


def download() -> Path:
    return Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))


def passages(data: Path, checkpoint: Path, count: int, length: int) -> dict[str, list[int]]:
    """Stretches of news that each begin a sentence and have just `length` tokens."""
    tokenizer = Tokenizer.from_file(str(checkpoint / "tokenizer.json"))
    lines = measure.read_newstest(data, "en")
    found: dict[str, list[int]] = {}
    for first in range(0, len(lines), 50):
        ids = tokenizer.encode(" ".join(lines[first : first + 50])).ids[:length]
        text = tokenizer.decode(ids)
        if len(found) < count and text == text.strip() and tokenizer.encode(text).ids == ids:
            found[text] = ids
    return found


def time_heddle(translator: Path, prompts: list[str], work: Work) -> tuple[float, int]:
    lengths = ["--min-length", work.new_tokens, "--max-length", work.new_tokens]
    search = ["--beam-size", 1, "--batch-size", work.batch_size, "--threads", 1]
    words = [str(word) for word in (translator, "--raw", "--stats", *lengths, *search)]
    process = measure.execute(words, prompts)
    stats = dict(re.findall(r"^([a-z ]+): ([\d.]+)$", process.stderr, re.MULTILINE))
    counts = int(stats["source tokens"]), int(stats["output tokens"])
    if counts != (work.prompts * work.prompt_tokens, work.prompts * work.new_tokens):
        sys.exit(f"{translator} did other work than it was given:\n{process.stderr}")
    return float(stats["seconds"]), process.peak_bytes


def time_peer(model: Path, prompts: list[list[int]], work: Work) -> tuple[float, int]:
    flags = ["--batch-size", str(work.batch_size), "--new-tokens", str(work.new_tokens)]
    process = measure.execute([*PEER, "generate", model, *flags], list(map(json.dumps, prompts)))
    return float(process.stdout), process.peak_bytes


def prepare(arguments: argparse.Namespace, folder: Path) -> Path:
    """Fills `folder` with what it lacks of both engines' files, and returns the checkpoint."""
    checkpoint = download()
    if arguments.large:
        donor, checkpoint = checkpoint, folder / "checkpoint"
        if not (checkpoint / "model.safetensors").exists():
            writer = Path(__file__).with_name("seeded_hunyuan.py")
            measure.execute([sys.executable, writer, checkpoint, donor])
    if not (folder / "Q4_0.gguf").exists():
        measure.execute([*PEER, "convert", checkpoint, "--output", folder])
    for precision in PEER_FORMATS:
        if not (output := folder / precision).exists():
            command = [arguments.heddle, "build", checkpoint, "--precision", precision]
            process = measure.execute([*command, "-o", output])
            print(
                f"Compiling in {precision} took {process.seconds:.0f} s, and "
                f"{process.peak_bytes / 1e6:.0f} MB at its peak."
            )
    return checkpoint


def compare(arguments: argparse.Namespace, folder: Path) -> None:
    checkpoint = prepare(arguments, folder)
    print(measure.cpu_name())
    print("| work | engine | file MB | peak MB | seconds | new tokens/s | heddle's speed |")
    print("|---|---|---|---|---|---|---|")
    for name in arguments.work or WORK:
        work = WORK[name]
        if arguments.large and work.batch_size == 1:
            work = replace(work, prompts=1)
        prompts = passages(arguments.data, checkpoint, work.prompts, work.prompt_tokens)
        for precision, peer_format in PEER_FORMATS.items():
            translator, peer = folder / precision, folder / f"{peer_format}.gguf"
            rounds = [
                (
                    time_heddle(translator, [*prompts], work),
                    time_peer(peer, [*prompts.values()], work),
                )
                for _ in range(arguments.rounds)
            ]
            ours, theirs = map(min, zip(*rounds, strict=True))
            for engine, file, (seconds, peak), ratio in [
                (f"heddle, {precision}", translator, ours, f"**{theirs[0] / ours[0]:.2f}x**"),
                (f"llama.cpp, {peer_format}", peer, theirs, ""),
            ]:
                print(
                    f"| {name} | {engine} | {file.stat().st_size / 1e6:.0f} | {peak / 1e6:.0f} | "
                    f"{seconds:.2f} | {work.prompts * work.new_tokens / seconds:.1f} | {ratio} |",
                    flush=True,
                )


def main() -> None:
    parser = measure.argument_parser(__doc__)
    parser.add_argument("--large", action="store_true", help="a seeded model of Hy-MT 1.8B's shape")
    parser.add_argument("--work", action="append", choices=WORK)
    parser.add_argument("--rounds", type=int, default=3, help="the best of so many counts")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keeps the files, and reuses them")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        compare(arguments, folder)


if __name__ == "__main__":
    main()
