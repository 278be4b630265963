# Measures a model before it is compiled: what int8 would ruin, and which attention aligns words.
heddle_folder(USES compiler/host frontend/load runtime/session)
heddle_precompile_mlir(${target})
