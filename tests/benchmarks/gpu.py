"""Times heddle beside transformers' `generate` on one GPU, on a seeded model of t5-small's shape.

CTranslate2 is timed too, if it is installed. Every translation is 34 tokens long, t5-small's mean
on newstest2014. That suits `generate`, whose batches then never wait for one long sentence, and it
gets lines sorted by length. Each engine has its best batch size. No engine's start-up counts;
heddle's time includes tokenizing, and the peers' does not.
"""

import argparse
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import measure
import seeded_t5
import sentencepiece
import torch
import transformers

BEAM_SIZE = 4
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# cuDNN's attention would stop to make a plan for each new shape.
torch.backends.cuda.enable_cudnn_sdp(False)


@dataclass(frozen=True)
class Case:
    title: str
    line_step: int
    batch_sizes: list[int]
    length: int = 34
    rounds: int = 2

    def flags(self, batch_size: int) -> measure.Command:
        search = ["--raw", f"--beam-size={BEAM_SIZE}", "--beam-margin=inf"]
        lengths = [f"--min-length={self.length}", f"--max-length={self.length}"]
        return [*search, *lengths, f"--batch-size={batch_size}"]


CASES = [
    Case("Batched", 1, [512, 1024, 2048]),
    Case("32 sentences at a time", 20, [32]),
    Case("One sentence at a time", 400, [1]),
]
BRIEF = Case("A trial", 1500, [1, 2], length=3, rounds=1)


@dataclass(frozen=True, order=True)
class Run:
    seconds: float
    batch_size: int
    translations: list[str]


class Engine(Protocol):
    name: str

    def run(self, case: Case, lines: list[str], batch_size: int) -> Run: ...


class Heddle:
    def __init__(self, translator: Path, precision: str) -> None:
        self.translator, self.name = translator.resolve(), f"heddle, {precision}"

    def run(self, case: Case, lines: list[str], batch_size: int) -> Run:
        process = measure.execute([self.translator, *case.flags(batch_size), "--stats"], lines)
        [seconds] = re.findall(r"^seconds: (\S+)$", process.stderr, re.MULTILINE)
        return Run(float(seconds), batch_size, measure.split_lines(process.stdout))


class Peer:
    def __init__(self, name: str, tokenizer: Path) -> None:
        self.name = name
        self.pieces = sentencepiece.SentencePieceProcessor(model_file=str(tokenizer))

    def generate(self, case: Case, sources: list[list[int]]) -> list[list[int]]:
        raise NotImplementedError

    def run(self, case: Case, lines: list[str], batch_size: int) -> Run:
        sources = self.pieces.encode([seeded_t5.PREFIX + line for line in lines], add_eos=True)
        order = sorted(range(len(lines)), key=lambda index: len(sources[index]))
        batches = [
            [sources[index] for index in order[first : first + batch_size]]
            for first in range(0, len(order), batch_size)
        ]
        start = time.perf_counter()
        outputs = [ids for batch in batches for ids in self.generate(case, batch)]
        seconds = time.perf_counter() - start

        known = range(2, self.pieces.get_piece_size())
        translations = [
            self.pieces.decode([token for token in ids if token in known])
            for _, ids in sorted(zip(order, outputs, strict=True))
        ]
        return Run(seconds, batch_size, translations)


class Transformers(Peer):
    def __init__(self, tokenizer: Path, precision: str) -> None:
        super().__init__(f"transformers {transformers.__version__}, {precision}", tokenizer)
        self.model = seeded_t5.make_model().requires_grad_(False).eval()
        self.model.to(DEVICE, torch.bfloat16 if precision == "bf16" else torch.float32)

    def generate(self, case: Case, sources: list[list[int]]) -> list[list[int]]:
        width = max(map(len, sources))
        batch = torch.tensor([ids + [0] * (width - len(ids)) for ids in sources], device=DEVICE)
        # The seeded model does not end early. Forbidding that would only slow `generate` down.
        ids = self.model.generate(
            batch, attention_mask=batch != 0, num_beams=BEAM_SIZE, max_new_tokens=case.length
        )
        return list(ids.tolist())


class CTranslate2(Peer):
    def __init__(self, tokenizer: Path, model: Path, compute_type: str) -> None:
        import ctranslate2

        super().__init__(f"CTranslate2 {ctranslate2.__version__}, {compute_type}", tokenizer)
        self.translator = ctranslate2.Translator(str(model), DEVICE, compute_type=compute_type)

    def generate(self, case: Case, sources: list[list[int]]) -> list[list[int]]:
        results = self.translator.translate_batch(
            [self.pieces.id_to_piece(ids) for ids in sources],
            beam_size=BEAM_SIZE,
            max_decoding_length=case.length,
        )
        return [self.pieces.piece_to_id(result.hypotheses[0]) for result in results]


def open_ctranslate2(tokenizer: Path) -> Iterator[Peer]:
    import ctranslate2

    with tempfile.TemporaryDirectory() as scratch:
        seeded_t5.make_model().save_pretrained(scratch)
        # The converter wants the vocabulary in transformers' own format.
        pieces = sentencepiece.SentencePieceProcessor(model_file=str(tokenizer))
        vocabulary = [(pieces.id_to_piece(i), pieces.get_score(i)) for i in range(len(pieces))]
        transformers.T5Tokenizer(vocab=vocabulary, extra_ids=0).save_pretrained(scratch)
        converter = ctranslate2.converters.TransformersConverter(scratch)
        model = Path(converter.convert(f"{scratch}/converted"))
        wanted = ["int8_float16", "float16"] if DEVICE == "cuda" else ["int8"]
        yield from (CTranslate2(tokenizer, model, compute_type) for compute_type in wanted)


def best_run(engine: Engine, case: Case, lines: list[str]) -> Run:
    runs = []
    for batch_size in case.batch_sizes:
        try:
            runs += [engine.run(case, lines, batch_size) for _ in range(case.rounds)]
        except torch.OutOfMemoryError:
            print(f"  {engine.name} has too little memory for batches of {batch_size}")
    torch.cuda.empty_cache()
    return min(runs)


def compare(case: Case, lines: list[str], peers: list[Engine], others: list[Engine]) -> list[Run]:
    """Texts are compared with the first of `peers`, and the speed of `others` with the fastest."""
    title = f"{case.title}: {len(lines)} lines, beam {BEAM_SIZE}"
    print(f"\n{title:<44}{'batch':>7}{'seconds':>9}{'tokens/s':>10}{'same text':>11}{'speed':>8}")
    runs: list[Run] = []
    for engine in [*peers, *others]:
        runs.append(run := best_run(engine, case, lines))
        rate, same = len(lines) * case.length / run.seconds, count_same(run, runs[0])
        speed = "" if engine in peers else f"{min(runs[: len(peers)]).seconds / run.seconds:7.2f}x"
        cells = f"{run.batch_size:>7}{run.seconds:>9.3f}{rate:>10.0f}{same:>11}{speed}"
        print(f"  {engine.name:<42}{cells}")
    return runs


def count_same(first: Run, second: Run) -> int:
    return sum(a == b for a, b in zip(first.translations, second.translations, strict=True))


def device_name() -> str:
    where = torch.cuda.get_device_name() if DEVICE == "cuda" else measure.cpu_name()
    return f"{where}, PyTorch {torch.__version__}"


def argument_parser(description: str | None, *programs: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    for name in (*programs, "tokenizer", "text"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--brief", action="store_true", help="only enough work to try the script")
    return parser


def main() -> None:
    arguments = argument_parser(__doc__, "int8", "f32").parse_args()
    lines = measure.split_lines(arguments.text.read_bytes().decode())
    peers: list[Engine] = [Transformers(arguments.tokenizer, each) for each in ("f32", "bf16")]
    others: list[Engine] = [Heddle(arguments.f32, "f32"), Heddle(arguments.int8, "int8")]
    cases = [BRIEF] if arguments.brief else CASES
    print(device_name())
    try:
        for peer in open_ctranslate2(arguments.tokenizer):
            # Only now does it look for cuBLAS, of which it needs a particular version.
            peer.run(BRIEF, lines[:1], 1)
            others.append(peer)
    except (ImportError, RuntimeError) as error:
        print(f"CTranslate2 cannot run: {error}")

    results = [compare(case, lines[:: case.line_step], peers, others) for case in cases]
    theirs, _, ours, *_ = results[0]
    if count_same(ours, theirs) < 0.9 * len(ours.translations):
        sys.exit("In f32, heddle's text differs from transformers' on over a tenth of the lines.")


if __name__ == "__main__":
    main()
