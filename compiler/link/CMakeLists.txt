# Machine code, and the linking of programs and libraries.
heddle_folder(USES compiler/target)
heddle_precompile_mlir(${target})
target_compile_definitions(${target} PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")
add_dependencies(${target} heddle_link_inputs)
