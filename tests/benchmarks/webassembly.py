"""Times t5-small as WebAssembly, in Node and in Chromium, beside the AVX2 translator.

Each has one thread and its default search, and is timed from before it loads the model. It fails
if a module has less than a quarter of the translator's speed, makes Node take over 250 MB, or on
1,000 lines or more is over 0.3 BLEU from it.
"""

import json
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import sacrebleu
from chromium import browsing
from measure import (
    MODEL,
    argument_parser,
    cpu_name,
    execute,
    read_newstest,
    report_progress,
    split_lines,
)

DRIVER = Path(__file__).resolve().parents[1] / "end_to_end/wasm/translate.mjs"
# The page is left at once, and asked for the result now and then, so that no request times out.
IN_BROWSER = """
const code = `
  import { open } from "${location.href}ende.mjs";
  onmessage = async ({ data }) => {
    const start = performance.now();
    const translator = await open();
    const { text } = await translator.translate(data);
    const seconds = (performance.now() - start) / 1000;
    postMessage({ text, seconds, isa: translator.isa, memory: translator.memoryBytes });
  };
  onunhandledrejection = ({ reason }) => postMessage({ error: String(reason) });`;
const url = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
window.worker = new Worker(url, { type: "module" });
worker.onmessage = ({ data }) => { window.result = data; };
worker.onerror = () => { window.result = { error: "the worker did not start" }; };
worker.postMessage(arguments[0]);
"""


@dataclass(frozen=True)
class Row:
    engine: str
    isa: str
    translations: list[str]
    seconds: float
    memory_bytes: int | None = None
    peak_bytes: int | None = None


def run_native(translator: Path, lines: list[str]) -> Row:
    run = execute([translator, "--threads", 1], lines, {"HEDDLE_ISA": "avx2"})
    return Row("translator", "avx2", split_lines(run.stdout), run.seconds, None, run.peak_bytes)


def run_node(node: str, module: Path, lines: list[str]) -> Row:
    run = execute([node, DRIVER, module], lines)
    facts = json.loads(run.stderr.splitlines()[-1])
    name = f"Node {execute([node, '--version']).stdout.strip()}"
    translations = split_lines(run.stdout)
    return Row(name, facts["isa"], translations, run.seconds, facts["memory"], run.peak_bytes)


def run_chromium(module: Path, lines: list[str]) -> Row:
    with browsing(module.parent) as browser:
        browser.execute_script(IN_BROWSER, "".join(f"{line}\n" for line in lines))
        while not (facts := browser.execute_script("return window.result")):
            time.sleep(1)
        name = f"Chromium {browser.capabilities['browserVersion'].split('.')[0]}"
    if "error" in facts:
        sys.exit(f"{name}: {facts['error']}")
    return Row(name, facts["isa"], split_lines(facts["text"]), facts["seconds"], facts["memory"])


def report(rows: list[Row], references: list[str]) -> bool:
    """Prints a table, and returns whether each row meets the aims."""
    native, meets = rows[0], True
    scores = [sacrebleu.corpus_bleu(row.translations, [references]).score for row in rows]
    print(f"{len(references)} lines, on {cpu_name()}\n")
    print("| engine | kernels | seconds | speed | BLEU | same lines | reserved MB | resident MB |")
    print("|---|---|---|---|---|---|---|---|")
    for row, score in zip(rows, scores, strict=True):
        speed = native.seconds / row.seconds
        same = sum(a == b for a, b in zip(row.translations, native.translations, strict=True))
        sizes = [(size or 0) / 1e6 for size in (row.memory_bytes, row.peak_bytes)]
        cells = [row.engine, row.isa, f"{row.seconds:.1f}", f"{speed:.0%}", f"{score:.2f}", same]
        print("", *cells, *(f"{size:.0f}" if size else "" for size in sizes), "", sep=" | ")
        is_close = len(references) < 1000 or abs(score - scores[0]) <= 0.3
        meets &= row is native or (speed >= 0.25 and sizes[1] <= 250 and is_close)
    return meets


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--lines", type=int, default=1000)
    parser.add_argument("--node", action="append", metavar="FILE", help="may be repeated")
    parser.add_argument("--no-browser", action="store_true")
    parser.add_argument("--folder", type=Path, help="keeps the compiled models, for another run")
    arguments = parser.parse_args()
    lines, references = (
        read_newstest(arguments.data, language)[: arguments.lines] for language in ("en", "de")
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        translator, module = folder / "ende", folder / "ende.mjs"
        for output, flags in (
            (translator, []),
            (module, ["--target", "wasm32", "--emit", "library"]),
        ):
            if not output.exists():
                report_progress(f"Compiling {MODEL} as {output.name}")
                execute([arguments.heddle, "build", MODEL, "--pair", "en-de", *flags, "-o", output])
        rows = [run_native(translator, lines)]
        rows += [run_node(node, module, lines) for node in arguments.node or ["node"]]
        if not arguments.no_browser:
            rows.append(run_chromium(module, lines))
    return 0 if report(rows, references) else 1


if __name__ == "__main__":
    sys.exit(main())
