"""Writes the folder of scripts/gpu-check, which has built the tools that this needs."""

import gzip
import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import checks
import measure
import seeded_t5
import tiny_families
import tiny_language_models
import tiny_t5
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file

ROOT = Path(__file__).resolve().parents[2]
TRANSFORMER = ROOT / "samples/transformer.cpp"
# The sizes of samples/multi30k.sh, with fewer tokens and a tenth of its training.
TINY = [f"--set={size}" for size in ("d_model=128", "d_ff=256", "heads=4", "layers=4")]
TINY_RECIPE = ["--steps=700", "--learning-rate=0.003", "--warmup=200", "--cooldown=250"]
VOCABULARY = 4000
OPENCL_LOADER = "/usr/lib/x86_64-linux-gnu/libOpenCL.so.1"
RANDOM_GRAPHS = 6
MOST_BYTES = 60_000_000
BENCHMARKS = (
    "gpu",
    "gpu_products",
    "gpu_training",
    "measure",
    "seeded_t5",
    "torch_transformer",
    "training_peer",
)


def m2m100(folder: Path) -> None:
    """With a pair, which it cannot be loaded without."""
    settings = tiny_families.m2m100(folder) / "tokenizer_config.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"tgt_lang": "de"}))


FAMILIES: dict[str, Callable[[Path], object]] = {
    "t5": tiny_t5.save,
    "marian": tiny_families.marian,
    "m2m100": m2m100,
    "bart": tiny_families.bart,
    "gpt2": tiny_families.gpt2,
    **tiny_language_models.FAMILIES,
}


class Maker:
    """`work` keeps the models for the next time, and `programs` is what goes into the archive."""

    def __init__(self, heddle: Path, data: Path, work: Path) -> None:
        self.heddle, self.multi30k, self.work = heddle, data / "multi30k", work
        self.programs = work / "programs"
        shutil.rmtree(self.programs, ignore_errors=True)
        self.programs.mkdir(parents=True)

    def model(self, name: str, save: Callable[[Path], object]) -> Path:
        if not (folder := self.work / name).exists():
            draft = self.work / "draft"
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            save(draft)
            draft.rename(folder)
        return folder

    def build(self, model: Path, output: Path, *flags: str) -> Path:
        measure.execute([self.heddle, "build", model, *flags, "-o", output])
        return output

    def train(self) -> Path:
        measure.report_progress("Training Transformer-Tiny on Multi30k")
        folder, corpus = (
            self.work / "trained",
            [self.multi30k / f"train.{x}.gz" for x in ("en", "de")],
        )
        flags = [*TINY, *TINY_RECIPE, f"--vocab-size={VOCABULARY}", "--hold-out=0"]
        measure.execute(
            [self.heddle, "train", TRANSFORMER, *flags, "--train", *corpus, "-o", folder]
        )
        return folder

    def write_texts(self) -> None:
        files = {"sentences": "test_2016_flickr.en", "sources": "val.en", "targets": "val.de"}
        for name, file in files.items():
            text = gzip.decompress((self.multi30k / f"{file}.gz").read_bytes()).decode()
            write_lines(self.programs / name, measure.split_lines(text)[:100])

    def build_products(self, trained: Path, folder: Path, device: str) -> None:
        """The translators and the trainer, as users would build them."""
        measure.report_progress(f"Compiling translators and a trainer for {device}")
        folder.mkdir(exist_ok=True)
        for precision in checks.PRECISIONS:
            flags = [f"--precision={precision}", f"--device={device}"]
            self.build(trained, folder / f"ende-{precision}", *flags)
        flags = ["--emit=trainer", "--training-precision=f32", f"--device={device}"]
        self.build(trained, folder / "trainer", *flags)

    def save_base(self, folder: Path) -> None:
        """The paper's base model, with matrices of the seeded ones' size that compress well."""
        corpus = self.work / "ids"
        write_lines(corpus, ["4 5"])
        with tempfile.TemporaryDirectory(dir=self.work) as scratch:
            trainer = self.build(
                TRANSFORMER, Path(scratch, "trainer"), "--emit=trainer", "--target=native"
            )
            recipe = ["--steps=1", "--learning-rate=0", "--hold-out=0"]
            measure.execute([trainer, *recipe, "--train", corpus, corpus, "-o", f"{scratch}/run"])
            shutil.copy(f"{scratch}/run/config.json", folder)
            weights = load_file(f"{scratch}/run/model.safetensors")
        for name, seeded in weights.items():
            if seeded.ndim == 2:
                window = seeded_t5.window(name, *seeded.shape)
                weights[name] = window * round(float(seeded.std() / window.std()), 1)
        save_file(weights, folder / "model.safetensors")

    def record_the_cpu(self, trained: Path) -> None:
        folder = self.work / "cpu"
        self.build_products(trained, folder, "cpu")
        expected = checks.Expected(
            {
                precision: checks.translate(self.programs, folder / f"ende-{precision}")
                for precision in checks.PRECISIONS
            },
            checks.losses_of(self.programs, folder / "trainer"),
        )
        (self.programs / "expected.json").write_text(json.dumps(vars(expected)))

    def build_library(self, trained: Path, device: str) -> None:
        folder = self.programs / device
        library = self.build(trained, folder / "libende.so", "--emit=library", f"--device={device}")
        sample, flags = ROOT / "samples/c/translate.c", [f"-I{folder}", f"-L{folder}", "-lende"]
        program = library.with_name("translate")
        measure.execute(["clang-22", sample, *flags, "-Wl,-rpath,$ORIGIN", "-o", program])

    def build_kernel_checks(self, device: str) -> None:
        measure.report_progress(f"Compiling the test models and the families for {device}")
        tool, folder = self.heddle.with_name("heddle-make-checks"), self.programs / device
        measure.execute([tool, folder / "kernels", RANDOM_GRAPHS, device])
        for name, save in FAMILIES.items():
            measure.execute([tool, folder / "families", self.model(name, save), device])

    def build_timed(self, device: str) -> None:
        measure.report_progress(f"Compiling t5-small's shape and the base model for {device}")
        (folder := self.programs / "timed").mkdir()
        tokenizer = shutil.copy(hf_hub_download(measure.MODEL, "spiece.model"), folder)
        model = self.model("seeded-t5", lambda path: seeded_t5.make_model().save_pretrained(path))
        shutil.copy(tokenizer, model)
        for precision in ("int8", "f32"):
            flags = ["--pair=en-de", f"--precision={precision}", f"--device={device}"]
            self.build(model, folder / f"t5-{precision}", *flags)
        flags = [f"--weights={self.model('base', self.save_base)}", f"--device={device}"]
        self.build(TRANSFORMER, folder / "trainer", "--emit=trainer", *flags)

    def pack(self, archive: Path) -> None:
        """So large a dictionary finds the runtime and the weights that programs share."""
        measure.report_progress("Packing")
        packer = "xz --threads=1 --lzma2=preset=1,dict=384MiB"
        measure.execute(
            ["tar", "-C", self.programs, "--sort=name", "-I", packer, "-cf", archive, "."]
        )


def write_lines(path: Path, lines: list[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def main() -> None:
    parser = measure.argument_parser(__doc__, holds="newstest2014/ and multi30k/")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--devices", nargs="+", required=True, help="the first is also timed")
    arguments = parser.parse_args()
    folder: Path = arguments.folder

    news = measure.read_newstest(arguments.data, "en")
    maker = Maker(arguments.heddle, arguments.data, arguments.work)
    write_lines(maker.programs / "news", news)
    trained = maker.train()
    maker.write_texts()
    maker.record_the_cpu(trained)
    for device in arguments.devices:
        maker.build_products(trained, maker.programs / device, device)
        maker.build_library(trained, device)
        maker.build_kernel_checks(device)
    maker.build_timed(arguments.devices[0])
    runner = arguments.heddle.with_name("heddle-run-checks")
    shutil.copy(runner, maker.programs)
    (maker.programs / "loader").mkdir()
    shutil.copy(OPENCL_LOADER, maker.programs / "loader")

    folder.mkdir(parents=True, exist_ok=True)
    maker.pack(folder / "programs.tar.xz")
    for name in BENCHMARKS:
        shutil.copy(ROOT / f"tests/benchmarks/{name}.py", folder)
    shutil.copy(ROOT / "tests/gpu/checks.py", folder)
    shutil.copy(ROOT / "tests/gpu/run.py", folder / "run")

    size = sum(path.stat().st_size for path in folder.iterdir())
    measure.report_progress(f"Wrote {folder} ({size / 1e6:.1f} MB)")
    if size > MOST_BYTES:
        sys.exit(f"That is over {MOST_BYTES / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
