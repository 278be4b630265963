# The code that calls the kernels, and the data beside it.
heddle_folder(USES compiler/transforms dialect/reference runtime/support)
heddle_precompile_mlir(${target})
