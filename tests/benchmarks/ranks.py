"""Times two MPI ranks beside one, each on a single thread, with the same global batch.

The model is Transformer-Tiny, and the pairs are random tokens. With --estimate it is the paper's
base model in one process, and what is measured is extrapolated to many machines.
"""

import argparse
import random
import tempfile
from functools import partial
from pathlib import Path

import measure
import training

MPIRUN = ["mpirun", "--allow-run-as-root", "--mca", "btl", "self,vader"]
MPIRUN += ["--mca", "oob_tcp_if_include", "lo"]
BASE_VOCABULARY, BASE_WIDTH, BASE_BATCH_TOKENS = 37000, 512, 25000
CHUNK_TOKENS = 768
CORES = 16


def write_corpus(folder: Path, vocabulary: int) -> list[Path]:
    draws = random.Random(1)
    lengths = [draws.randint(10, 40) for _ in range(5000)]
    paths = [folder / "source", folder / "target"]
    for path in paths:
        lines = (" ".join(str(draws.randrange(3, vocabulary)) for _ in range(n)) for n in lengths)
        path.write_text("".join(f"{line}\n" for line in lines))
    return paths


def run(command: measure.Command, steps: int, batch_tokens: int) -> tuple[training.Speed, int]:
    """Also returns the size of the weights, which is that of the gradients."""
    with tempfile.TemporaryDirectory() as output:
        process = measure.execute(
            [
                *(*command, "--threads", 1, "--report-every", 1, "--no-shuffle", "-o", output),
                *("--steps", training.UNTIMED_STEPS + steps, "--batch-tokens", batch_tokens),
            ]
        )
        speed = training.speed_of(Path(output, "log.jsonl").read_text(), process)
        return speed, Path(output, "model.safetensors").stat().st_size


def print_estimate(per_token: float, per_step: float, size: int) -> None:
    """Times are in seconds of one core."""
    print(f"{1 / per_token:.0f} tokens/s, {per_step:.2f} s for each step, {size / 1e6:.0f} MB")
    print(f"Estimate, for {BASE_BATCH_TOKENS} tokens a step and {CORES} cores a machine:")
    tied_share = 4 * BASE_VOCABULARY * BASE_WIDTH / size
    for machines in (1, 8, 64):
        tokens = BASE_BATCH_TOKENS / machines
        compute = tokens * per_token / CORES
        # Sending can start with the last chunk's backward pass, but the embedding is final last.
        backward = min(tokens, CHUNK_TOKENS) * per_token / CORES * 2 / 3
        times = []
        for bits_per_second in (10e9, 100e9):
            ring = 2 * (machines - 1) / machines * 8 * size / bits_per_second
            times.append(per_step + compute + max(ring - backward, ring * tied_share))
        print(f"{machines:>4} machines: {times[0]:.2f} s at 10 Gbit/s, {times[1]:.2f} s at 100")


def estimate(trainer: measure.Command) -> None:
    # A step of a few pairs is mostly the update, and so the two sizes tell the costs apart.
    few, many = 96, CHUNK_TOKENS
    (slow, size), (fast, _) = run(trainer, 2, few), run(trainer, 2, many)
    brief, lengthy = few / slow.tokens_per_second, many / fast.tokens_per_second
    per_token = (lengthy - brief) / (many - few)
    print_estimate(per_token, brief - few * per_token, size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    measure.add_heddle(parser)
    parser.add_argument("--steps", type=int, default=8, metavar="N", help="timed; default: 8")
    parser.add_argument("--rounds", type=int, default=2, metavar="N", help="default: 2")
    parser.add_argument("--estimate", action="store_true")
    arguments = parser.parse_args()

    vocabulary = BASE_VOCABULARY if arguments.estimate else training.VOCABULARY
    options = [*([] if arguments.estimate else training.OPTIONS), f"vocab_size={vocabulary}"]
    with tempfile.TemporaryDirectory() as scratch:
        measure.report_progress("Compiling the trainer")
        program = Path(scratch, "trainer")
        flags = ["--emit=trainer", "--target=native", *(f"--set={x}" for x in options)]
        flags += [] if arguments.estimate else ["--mpi"]
        measure.execute([arguments.heddle, "build", training.DEFINITION, *flags, "-o", program])
        trainer: measure.Command = [program, "--train", *write_corpus(Path(scratch), vocabulary)]
        print(measure.cpu_name())
        if arguments.estimate:
            estimate(trainer)
            return

        def speed(ranks: int) -> training.Speed:
            return run([*MPIRUN, "-n", ranks, *trainer], arguments.steps, training.BATCH_TOKENS)[0]

        runners = {"one rank": partial(speed, 1), "two ranks": partial(speed, 2)}
        training.print_table(training.race(dict(runners), arguments.rounds))


if __name__ == "__main__":
    main()
