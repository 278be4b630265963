"""Trainers learn what PyTorch does, and what they have learnt translates."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import pytest
import reference
import tiny_t5
from commands import HEDDLE, ROOT, build, succeed
from sentencepiece import SentencePieceProcessor
from sentences import SENTENCES
from trainers import cached_trainer, read_lines, read_log, with_cache, write_corpus

STEPS, BATCH_TOKENS, RATE, WARMUP, SMOOTHING, CLIP_NORM, DECAY = 10, 150, 0.004, 3, 0.1, 0.8, 0.1
F32_TRAINER = ["--emit", "trainer", "--target", "native", "--training-precision", "f32"]
RECIPE = [
    *("--steps", STEPS, "--batch-tokens", BATCH_TOKENS, "--learning-rate", RATE),
    *("--warmup", WARMUP, "--label-smoothing", SMOOTHING, "--clip-norm", CLIP_NORM),
    *("--weight-decay", DECAY, "--adam-betas", 0.9, 0.98),
    *("--chunk-tokens", 100, "--no-shuffle", "--report-every", 1),
]


def batches_of(folder, sources, targets):
    """The pairs of each step, as --no-shuffle takes them."""
    pieces = SentencePieceProcessor(model_file=str(folder / "spiece.model"), add_eos=True)
    batches = [[]]
    for source, target in zip(pieces.encode(sources), pieces.encode(targets), strict=True):
        if sum(len(pair[1]) for pair in batches[-1]) + len(target) > BATCH_TOKENS:
            batches.append([])
        batches[-1].append((source, target))
    return [batches[step % len(batches)] for step in range(STEPS)]


def assert_losses_agree(output, parameters, loss_of, batches):
    """Trains `parameters` by the recipe, and compares with the log in `output`."""
    import torch

    adam = torch.optim.AdamW(parameters, betas=(0.9, 0.98), eps=1e-8, weight_decay=DECAY)
    losses = []
    for step, batch in enumerate(batches, start=1):
        adam.param_groups[0]["lr"] = RATE * min(step / WARMUP, (WARMUP / step) ** 0.5)
        adam.zero_grad()
        loss = loss_of(batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, CLIP_NORM)
        adam.step()
        losses.append(loss.item())
    assert losses[-1] < losses[0] - 0.3
    assert [entry["loss"] for entry in read_log(output)] == pytest.approx(losses, abs=1e-3)


@dataclass(frozen=True)
class Sample:
    folder: Path
    printed: str


@pytest.fixture(scope="module")
def numbers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("numbers")
    environment = with_cache(folder) | {"HEDDLE": str(HEDDLE)}
    return Sample(folder, succeed(ROOT / "samples/numbers/run.sh", folder, env=environment).stdout)


def test_the_sample_learns_to_spell_numbers_that_it_has_not_seen(numbers):
    training, test = (read_lines(numbers.folder / f"{name}.digits") for name in ("train", "test"))
    assert not {"742", *test} & set(training)
    assert "742\tsiebenhundertzweiundvierzig\n" in numbers.printed
    [right] = re.findall(r"(\d+) of 200 unseen numbers are right", numbers.printed)
    assert int(right) >= 199


def test_the_papers_model_learns_as_in_pytorch(numbers, tmp_path):
    from torch_transformer import Transformer

    # The sample has no dropout, and at a rate of 0 its trainer gives away its first weights.
    files = [numbers.folder / "train.digits", numbers.folder / "train.de"]
    corpus = ["--train", *files, "--hold-out", 0]
    narrow = [cached_trainer(numbers.folder), *corpus]
    succeed(*narrow, "--steps", 1, "--learning-rate", 0, "-o", tmp_path / "first")
    exact = build(tmp_path / "first", tmp_path / "trainer", *F32_TRAINER)
    succeed(exact, *corpus, *RECIPE, "-o", tmp_path / "run")
    succeed(*narrow, *RECIPE, "-o", tmp_path / "int16")
    losses = {
        name: [entry["loss"] for entry in read_log(tmp_path / name)] for name in ("run", "int16")
    }
    assert losses["int16"] != losses["run"]
    assert losses["int16"] == pytest.approx(losses["run"], rel=1e-2)

    model = Transformer(tmp_path / "first")
    batches = batches_of(tmp_path / "first", *map(read_lines, files))
    assert_losses_agree(
        tmp_path / "run", model.parameters(), lambda batch: model.loss(batch, SMOOTHING), batches
    )


def t5_loss(network, batch):
    from torch.nn.functional import cross_entropy
    from torch_transformer import PADDING, pad

    sources, labels = (pad(side) for side in zip(*batch, strict=True))
    logits = network(sources.clamp(min=0), sources != PADDING, labels=labels).logits
    return cross_entropy(logits.flatten(0, 1), labels.flatten(), label_smoothing=SMOOTHING)


def test_t5_learns_as_in_pytorch_and_goes_back_into_transformers(tmp_path):
    original, output = tiny_t5.save(tmp_path / "t5"), tmp_path / "run"
    targets = [" ".join(reversed(sentence.split())) for sentence in SENTENCES]
    trainer = build(original, tmp_path / "trainer", *F32_TRAINER, "--set", "dropout_rate=0")
    succeed(trainer, *write_corpus(tmp_path, SENTENCES, targets), *RECIPE, "-o", output)

    network = reference.load_model(original).requires_grad_()
    batches = batches_of(original, SENTENCES, targets)
    assert_losses_agree(
        output, list(network.parameters()), lambda batch: t5_loss(network, batch), batches
    )
    trained = reference.load_model(output)
    assert t5_loss(trained, batches[0]).item() == pytest.approx(
        t5_loss(network, batches[0]).item(), abs=1e-3
    )
    assert json.loads((output / "config.json").read_text())["dropout_rate"] == 0
