# Each op's rule for reverse-mode differentiation.
heddle_tablegen(heddle_gradients_generated
  Differentiable.td Differentiable.h.inc   -gen-op-interface-decls
  Differentiable.td Differentiable.cpp.inc -gen-op-interface-defs)
heddle_folder(USES dialect/ops PUBLIC heddle_gradients_generated)
heddle_precompile_mlir(${target})
