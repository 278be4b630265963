# Platforms, instruction sets, weight formats, layouts, costs and what can be asked of the compiler.
heddle_folder(USES dialect/ops runtime/exec)
heddle_precompile_mlir(${target})
