# The passes over the dialect.
heddle_tablegen(heddle_passes_generated Passes.td Passes.h.inc -gen-pass-decls)
heddle_folder(USES compiler/target dialect/gradients PUBLIC heddle_passes_generated)
heddle_precompile_mlir(${target})
