# The ops and their verifiers.
heddle_tablegen(heddle_ops_generated
  Ops.td Ops.h.inc   -gen-op-decls
  Ops.td Ops.cpp.inc -gen-op-defs)
heddle_folder(USES dialect/ir PUBLIC heddle_ops_generated)
heddle_precompile_mlir(${target})
