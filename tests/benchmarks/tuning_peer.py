"""Fine-tunes a T5 with transformers on one thread, and prints a log like heddle's."""

import argparse
from pathlib import Path

import torch
from torch_transformer import PADDING, pad
from training_peer import batches_of, stepper, train
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

PREFIX = "translate English to German: "


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--train", type=Path, nargs=2, required=True)
    parser.add_argument("--no-shuffle", action="store_true", required=True)
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--batch-tokens", type=int, required=True)
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(arguments.model)
    sources, targets = (path.read_text().splitlines() for path in arguments.train)
    sides = tokenizer([PREFIX + line for line in sources]).input_ids, tokenizer(targets).input_ids
    batches = batches_of(list(zip(*sides, strict=True)), arguments.batch_tokens)
    model = AutoModelForSeq2SeqLM.from_pretrained(arguments.model, dtype=torch.float32).train()

    def loss(batch: list[torch.Tensor]) -> torch.Tensor:
        inputs, labels = batch
        output = model(inputs.clamp(min=0), inputs != PADDING, labels=labels, use_cache=False)
        return torch.as_tensor(output.loss)

    step = stepper(model, loss)
    train(
        lambda batch: step([pad(side) for side in zip(*batch, strict=True)]),
        batches,
        arguments.steps,
    )


if __name__ == "__main__":
    main()
