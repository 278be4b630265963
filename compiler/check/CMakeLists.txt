# `heddle check`.
heddle_folder(USES compiler/check/harness compiler/driver compiler/probe)
heddle_precompile_mlir(${target})
