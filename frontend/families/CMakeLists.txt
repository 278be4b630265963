# The built-in definitions.
heddle_folder(USES frontend/include runtime/support)
# Errors cite lines of these definitions, but should not say where heddle was built.
target_compile_options(${target} PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=heddle/)
