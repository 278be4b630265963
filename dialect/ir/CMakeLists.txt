# The types, attributes and interfaces.
heddle_tablegen(heddle_dialect_generated
  Dialect.td    Dialect.h.inc      -gen-dialect-decls
  Dialect.td    Dialect.cpp.inc    -gen-dialect-defs
  Dialect.td    Attributes.h.inc   -gen-attrdef-decls
  Dialect.td    Attributes.cpp.inc -gen-attrdef-defs
  Dialect.td    Enums.h.inc        -gen-enum-decls
  Dialect.td    Enums.cpp.inc      -gen-enum-defs
  Dialect.td    Types.h.inc        -gen-typedef-decls
  Dialect.td    Types.cpp.inc      -gen-typedef-defs
  Interfaces.td Interfaces.h.inc   -gen-op-interface-decls
  Interfaces.td Interfaces.cpp.inc -gen-op-interface-defs)
heddle_folder(PUBLIC heddle::MLIR heddle_dialect_generated)
heddle_precompile_mlir(${target})
