"""Usage: inner_loops.py INSTRUCTION FILE.s...

Prints the innermost loops of assembly that hold an instruction, given as a regular expression, and
fails if a file has none. For x86 or AArch64, such a loop is a label, straight code and a jump back
to that label.
"""

import re
import sys
from pathlib import Path

JUMP = r"\t(?:j\w+|b|b\.\w+|[ct]bn?z)\t"
LOOP = re.compile(rf"^(\.LBB\w+):\n(?:(?!{JUMP})\t.*\n)*{JUMP}(?:.*, )?\1$", re.MULTILINE)
WASM_LOOP = re.compile(r"^\tloop\s.*\n(?:(?!\t(?:end_)?loop\b).*\n)*\tend_loop$", re.MULTILINE)

instruction, *paths = sys.argv[1:]
for path in paths:
    text = Path(path).read_text()
    loops = [loop[0] for pattern in (LOOP, WASM_LOOP) for loop in pattern.finditer(text)]
    chosen = [loop for loop in loops if re.search(rf"\t{instruction}\s", loop)]
    if not chosen:
        sys.exit(f"{path}: none of its {len(loops)} innermost loops has {instruction}")
    print(*chosen, sep="\n")
