# A naive interpreter, which defines what each op computes.
heddle_folder(USES dialect/ops)
heddle_precompile_mlir(${target})
