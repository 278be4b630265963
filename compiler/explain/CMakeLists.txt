# `heddle explain`.
heddle_folder(USES compiler/transforms)
heddle_precompile_mlir(${target})
