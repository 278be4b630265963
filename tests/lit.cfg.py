"""To run some tests by hand: /usr/lib/llvm-22/bin/lit -v tests/dialect [-Dbuild=FOLDER]"""

import os
import shutil
import sys
from pathlib import Path

import lit.formats

here = Path(__file__).resolve().parent
root = here.parent
build = Path(lit_config.params.get("build", root / "build")).resolve()
llvm_tools = lit_config.params.get("llvm_tools", "/usr/lib/llvm-22/bin")

config.name = "heddle"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(here)
config.test_exec_root = str(build / "tests" / "lit")

config.environment["PATH"] = os.pathsep.join([str(build / "bin"), llvm_tools, os.environ["PATH"]])
# The definitions that the tests name must not become ones that this user trusts.
config.environment["XDG_STATE_HOME"] = config.test_exec_root
# heddle compiles a definition with it.
if "CXX" in os.environ:
    config.environment["CXX"] = os.environ["CXX"]

if shutil.which("ptxas"):
    config.available_features.add("ptxas")

config.substitutions += [
    ("%{root}", str(root)),
    ("%{inner-loops}", f"{sys.executable} {here / 'compiler/schedules/inner_loops.py'}"),
]
