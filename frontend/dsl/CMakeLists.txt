# The tracer behind the DSL. It is objects and no archive, as a user's definition is linked against
# all of them when it is loaded.
heddle_folder(
  OBJECT
  USES dialect/ops frontend/checkpoint frontend/include runtime/support
  PUBLIC nlohmann_json::nlohmann_json)
heddle_precompile_mlir(${target})
