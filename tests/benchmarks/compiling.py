"""Measures the time and the peak memory of compiling a model of 600M parameters.

The peak is that of the largest process, which may be heddle, the C++ compiler or the linker.
"""

import argparse
import tempfile
from pathlib import Path

import measure

DEFINITION = Path(__file__).resolve().parents[2] / "samples" / "transformer.cpp"
SHAPE = {"d_model": 2048, "d_ff": 8192, "heads": 16, "layers": 4, "vocab_size": 64000}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    measure.add_heddle(parser)
    parser.add_argument("flags", nargs="*", help="more flags for heddle build, after --")
    arguments = parser.parse_args()
    settings = [word for name, value in SHAPE.items() for word in ("--set", f"{name}={value}")]
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "model"
        command = [arguments.heddle, "build", DEFINITION, "--seed", 1, *settings, "-o", output]
        process = measure.execute([*command, *arguments.flags])
        print(
            f"{process.seconds:.0f} s, a peak of {process.peak_bytes / 1e6:.0f} MB, "
            f"an output of {output.stat().st_size / 1e6:.0f} MB"
        )


if __name__ == "__main__":
    main()
