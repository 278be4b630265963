# Finds what int8 would ruin in a model, before that is compiled.
heddle_folder(USES compiler/host frontend/load)
heddle_precompile_mlir(${target})
