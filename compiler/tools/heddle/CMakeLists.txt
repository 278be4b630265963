# The command line.
heddle_folder(
  EXECUTABLE heddle
  USES compiler/check compiler/explain compiler/wheel frontend/tuning runtime/tools/server/flags
    runtime/tools/trainer runtime/tools/translator)
add_dependencies(${target} heddle-server)
target_compile_definitions(${target} PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")
# Definition files link against the DSL in here.
set_target_properties(${target} PROPERTIES ENABLE_EXPORTS ON)
