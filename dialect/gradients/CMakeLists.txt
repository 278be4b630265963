# Each op's rule for reverse-mode differentiation.
heddle_folder(USES dialect/ops)
heddle_precompile_mlir(${target})
