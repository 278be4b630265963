heddle_tablegen(heddle_dialect_generated
  Ops.td        Dialect.h.inc      -gen-dialect-decls
  Ops.td        Dialect.cpp.inc    -gen-dialect-defs
  Ops.td        Ops.h.inc          -gen-op-decls
  Ops.td        Ops.cpp.inc        -gen-op-defs
  Dialect.td    Attributes.h.inc   -gen-attrdef-decls
  Dialect.td    Attributes.cpp.inc -gen-attrdef-defs
  Dialect.td    Enums.h.inc        -gen-enum-decls
  Dialect.td    Enums.cpp.inc      -gen-enum-defs
  Dialect.td    Types.h.inc        -gen-typedef-decls
  Dialect.td    Types.cpp.inc      -gen-typedef-defs
  Interfaces.td Interfaces.h.inc   -gen-op-interface-decls
  Interfaces.td Interfaces.cpp.inc -gen-op-interface-defs)

add_library(heddle_dialect STATIC
  Diagnostics.cpp
  Dialect.cpp
  ModelInfo.cpp
  Types.cpp
  gradients/Attention.cpp
  gradients/Backward.cpp
  gradients/Elementwise.cpp
  gradients/Matrices.cpp
  gradients/Recurrence.cpp
  gradients/Scalars.cpp
  ops/Attention.cpp
  ops/AttentionGradients.cpp
  ops/Decoding.cpp
  ops/Elementwise.cpp
  ops/Inputs.cpp
  ops/Linear.cpp
  ops/Recurrence.cpp
  ops/Rows.cpp
  ops/Sums.cpp
  ops/Training.cpp
  reference/Attention.cpp
  reference/Elementwise.cpp
  reference/Interpreter.cpp
  reference/Linear.cpp
  reference/Recurrence.cpp
  reference/Rows.cpp
  reference/Softmax.cpp
  reference/Sums.cpp
  reference/Training.cpp)
target_link_libraries(heddle_dialect PUBLIC heddle::MLIR heddle_dialect_generated)
heddle_precompile_mlir(heddle_dialect)
