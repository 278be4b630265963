# `heddle check`.
heddle_folder(USES compiler/check/harness compiler/driver)
heddle_precompile_mlir(${target})
