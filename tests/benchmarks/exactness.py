"""Measures how far SmolLM2 is from f32 in heddle's int8 and int4, and in llama.cpp's Q8_0 and Q4_0.

The figure is the mean KL divergence of the next token from that of transformers, over passages of
news. The peer is that of language_model.py.
"""

import json
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import gguf
import language_model
import measure
import numpy as np
import torch
from transformers import AutoModelForCausalLM

sys.path.append(str(Path(__file__).resolve().parents[1] / "end_to_end"))
from wheels import open_translator


def report(engine: str, weight_bytes: int, logits: Any, exact: Any) -> None:
    actual = torch.from_numpy(logits).log_softmax(-1)
    divergence = (exact.exp() * (exact - actual)).sum(-1).mean()
    same = (actual.argmax(-1) == exact.argmax(-1)).float().mean()
    print(f"| {engine} | {weight_bytes / 1e6:.1f} | {divergence:.4f} | {same:.1%} |", flush=True)


def weight_bytes_of(library: Path) -> int:
    sections = measure.execute(["size", "-A", library]).stdout
    return int(re.findall(r"heddle_weights +(\d+)", sections)[0])


def main() -> None:
    parser = measure.argument_parser(__doc__)
    parser.add_argument("--passages", type=int, default=16)
    parser.add_argument("--length", type=int, default=128, help="the tokens of a passage")
    arguments = parser.parse_args()
    checkpoint = language_model.download()
    found = language_model.passages(
        arguments.data, checkpoint, arguments.passages, arguments.length
    )
    passages = [*found.values()]
    network = AutoModelForCausalLM.from_pretrained(checkpoint, dtype=torch.float32)
    with torch.no_grad():
        exact = network(torch.tensor(passages)).logits.flatten(0, 1).log_softmax(-1)

    print("| engine | weights, MB | nats from f32 | same choice |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        measure.execute([*language_model.PEER, "convert", checkpoint, "--output", folder])
        for precision, peer_format in language_model.PEER_FORMATS.items():
            (own := folder / precision).mkdir()
            library = open_translator(own, checkpoint, precision=precision)
            logits = np.concatenate([library.logits(ids[:1], ids[1:]) for ids in passages])
            report(
                f"heddle, {precision}",
                weight_bytes_of(own / "compiled/libtranslator.so"),
                logits,
                exact,
            )

            peer, output = folder / f"{peer_format}.gguf", folder / "logits.npy"
            command = [*language_model.PEER, "logits", str(peer), "--output", str(output)]
            measure.execute(command, list(map(json.dumps, passages)))
            size = sum(int(tensor.n_bytes) for tensor in gguf.GGUFReader(peer).tensors)
            report(f"llama.cpp, {peer_format}", size, np.load(output), exact)


if __name__ == "__main__":
    main()
