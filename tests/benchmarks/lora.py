"""Teaches SmolLM2 to translate with LoRA on Multi30k, and checks the adapter with peft.

It reports BLEU on test2016 before and after, the time that the whole command took, and how many of
the first test sentences peft translates as heddle does, both greedily and in f32. The same command
again resumes the run in OUTPUT.
"""

import gzip
import json
import resource
import sys
import tempfile
from pathlib import Path

import measure

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MAX_NEW_TOKENS = 100
LANGUAGES = {"de": "German", "fr": "French"}


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def report_run(output: Path, process: measure.Process, cpu_seconds: float) -> None:
    last = json.loads(measure.split_lines((output / "log.jsonl").read_text())[-1])
    print(
        f"{last['step']} steps, {last['target_tokens']} target tokens, {last['epoch']:.2f} epochs"
    )
    print(
        f"{process.seconds / 60:.1f} minutes and {cpu_seconds / 60:.1f} CPU minutes, compiling and "
        f"scoring included; {process.peak_bytes / 1e9:.1f} GB at the peak"
    )
    if not (output / "scores.json").exists():
        sys.exit("The run was stopped before it had scored; the same command resumes it.")
    scores = json.loads((output / "scores.json").read_text())["sets"][-1]
    for metric in ("bleu", "chrf"):
        before, after = scores["before"][metric], scores["after"][metric]
        print(f"test2016, {metric}: {before:.2f} -> {after:.2f} ({after - before:+.2f})")


def translate_with_peft(adapter: Path, prompt: str, lines: list[str]) -> list[str]:
    import torch
    from peft import AutoPeftModelForCausalLM
    from transformers import AutoTokenizer

    torch.set_num_threads(1)
    network = AutoPeftModelForCausalLM.from_pretrained(adapter, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(adapter, padding_side="left")
    prompts = [prompt.replace("{text}", line) for line in lines]
    inputs = tokenizer(prompts, add_special_tokens=False, padding=True, return_tensors="pt")
    ids = network.generate(**inputs, do_sample=False, max_new_tokens=MAX_NEW_TOKENS)
    texts = tokenizer.batch_decode(ids[:, inputs.input_ids.shape[1] :], skip_special_tokens=True)
    return [text.strip() for text in texts]


def compare_with_peft(heddle: Path, adapter: Path, language: str, lines: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        translator = Path(scratch, "translator")
        flags: measure.Command = ["--precision", "f32", "--target", "native", "-o", translator]
        measure.execute([heddle, "build", adapter, *flags])
        about = measure.split_lines(measure.execute([translator, "--about"]).stdout)
        search: measure.Command = ["--raw", "--beam-size", 1, "--max-length", MAX_NEW_TOKENS]
        ours = measure.split_lines(measure.execute([translator, *search], lines).stdout)
    prompt = json.loads(dict(line.split(": ", 1) for line in about)["prompt"])
    prompt = prompt.replace("{source}", "English").replace("{target}", LANGUAGES[language])
    theirs = translate_with_peft(adapter, prompt, lines)
    differences = [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b]
    print(f"peft writes the same text for {len(lines) - len(differences)} of {len(lines)} lines")
    for own, other in differences:
        print(f"  heddle: {own}\n  peft:   {other}")


def main() -> None:
    parser = measure.argument_parser(__doc__, holds="multi30k/{train,test_2016_flickr}.*.gz")
    parser.add_argument("output", type=Path, help="the adapter's folder")
    parser.add_argument("--language", choices=LANGUAGES, default="de", help="default: de")
    parser.add_argument("--rank", type=int, default=16, metavar="N", help="default: 16")
    parser.add_argument("--steps", type=int, default=600, metavar="N", help="default: 600")
    parser.add_argument("--threads", type=int, default=2, metavar="N", help="default: 2")
    parser.add_argument(
        "--compare", type=int, default=32, metavar="N", help="lines for peft; default: 32"
    )
    arguments = parser.parse_args()
    train, test = (
        [arguments.data / "multi30k" / f"{part}.{side}.gz" for side in ("en", arguments.language)]
        for part in ("train", "test_2016_flickr")
    )
    if missing := [path for path in train + test if not path.is_file()]:
        sys.exit(f"There is no {missing[0]}.")

    command: measure.Command = [
        *(arguments.heddle, "train", MODEL, "--pair", f"en-{arguments.language}"),
        *("--lora", arguments.rank, "--train", *train, "--test", *test, "--hold-out", 50),
        *("--steps", arguments.steps, "--cooldown", "50%", "--threads", arguments.threads),
        *("-o", arguments.output),
    ]
    measure.report_progress(f"Training; {arguments.output / 'log.jsonl'} shows how it goes")
    process = measure.execute(command)
    print(f"{measure.cpu_name()}\n{' '.join(map(str, command))}")
    report_run(arguments.output, process, children_cpu_seconds())
    if arguments.compare > 0:
        lines = measure.split_lines(gzip.decompress(test[0].read_bytes()).decode())
        lines = lines[: arguments.compare]
        compare_with_peft(arguments.heddle, arguments.output, arguments.language, lines)


if __name__ == "__main__":
    main()
