"""samples/transformer.cpp in PyTorch, over the weights of a heddle model folder."""

import json
import math
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

# The tokens of a source and of its target, each with the end token.
Pair = tuple[list[int], list[int]]
# Marks padding, and is what cross_entropy ignores.
PADDING = -100


def pad(sequences: Sequence[list[int]]) -> Tensor:
    tensors = [torch.tensor(sequence) for sequence in sequences]
    return pad_sequence(tensors, batch_first=True, padding_value=PADDING)


class Transformer:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self.device = device
        self.options = json.loads((folder / "config.json").read_text())
        stored = load_file(folder / "model.safetensors", device)
        self.weights = {name: value.clone().requires_grad_() for name, value in stored.items()}
        width = self.options["d_model"]
        positions = torch.arange(self.options["max_positions"])[:, None]
        angles = positions / 10000 ** (torch.arange(0, width, 2) / width)
        self.sinusoids = torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1).to(device)

    def parameters(self) -> list[Tensor]:
        return list(self.weights.values())

    def dropout(self, x: Tensor) -> Tensor:
        return functional.dropout(x, self.options["dropout"])

    def linear(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def input(self, tokens: Tensor) -> Tensor:
        embedded = functional.embedding(tokens.clamp(min=0), self.weights["embedding"])
        scale = math.sqrt(self.options["d_model"])
        return self.dropout(embedded * scale + self.sinusoids[: tokens.shape[1]])

    def multi_head(self, name: str, x: Tensor, memory: Tensor, visible: Tensor | None) -> Tensor:
        """Causal, unless it is told which keys are `visible`."""
        q, k, v = (
            self.linear(f"{name}.{part}", rows)
            .unflatten(-1, (self.options["heads"], -1))
            .transpose(1, 2)
            for part, rows in (("q", x), ("k", memory), ("v", memory))
        )
        heads = functional.scaled_dot_product_attention(q, k, v, visible, is_causal=visible is None)
        return self.linear(f"{name}.out", heads.transpose(1, 2).flatten(2))

    def feed_forward(self, name: str, x: Tensor) -> Tensor:
        return self.linear(f"{name}.outer", self.linear(f"{name}.inner", x).relu())

    def add_and_norm(self, name: str, x: Tensor, sublayer: Tensor) -> Tensor:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return functional.layer_norm(x + self.dropout(sublayer), weight.shape, weight, bias)

    def padded(self, pairs: Sequence[Pair]) -> list[Tensor]:
        """The sources, the decoder's inputs, the labels and their places, on the model's device."""
        start = self.options["decoder_start_token_id"]
        rows = [(source, [start, *target[:-1]], target) for source, target in pairs]
        sources, inputs, labels = (pad(side) for side in zip(*rows, strict=True))
        # Finding these in a step would make it wait for a GPU.
        places = (labels.flatten() != PADDING).nonzero().flatten()
        return [x.to(self.device) for x in (sources, inputs, labels.flatten()[places], places)]

    def loss(self, pairs: Sequence[Pair], label_smoothing: float) -> Tensor:
        return self.padded_loss(self.padded(pairs), label_smoothing)

    def padded_loss(self, batch: list[Tensor], label_smoothing: float) -> Tensor:
        """The mean over the target tokens."""
        sources, inputs, labels, places = batch
        visible = (sources != PADDING)[:, None, None, :]

        x = self.input(sources)
        for s in (f"encoder.{i}" for i in range(self.options["layers"])):
            x = self.add_and_norm(f"{s}.norm1", x, self.multi_head(f"{s}.self", x, x, visible))
            x = self.add_and_norm(f"{s}.norm2", x, self.feed_forward(f"{s}.ffn", x))
        y = self.input(inputs)
        for s in (f"decoder.{i}" for i in range(self.options["layers"])):
            y = self.add_and_norm(f"{s}.norm1", y, self.multi_head(f"{s}.self", y, y, None))
            y = self.add_and_norm(f"{s}.norm2", y, self.multi_head(f"{s}.cross", y, x, visible))
            y = self.add_and_norm(f"{s}.norm3", y, self.feed_forward(f"{s}.ffn", y))

        # The output layer is the largest, so it is spared the padding.
        logits = functional.linear(
            y.flatten(0, 1).index_select(0, places), self.weights["embedding"]
        )
        return functional.cross_entropy(logits, labels, label_smoothing=label_smoothing)
