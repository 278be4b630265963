# Objects, not an archive: a user's definition is linked against all of them when it is loaded.
add_library(heddle_dsl OBJECT
  Arithmetic.cpp
  Layers.cpp
  Model.cpp
  Ops.cpp
  Options.cpp
  Trace.cpp
  Tracer.cpp)
target_include_directories(heddle_dsl PUBLIC ../include)
target_link_libraries(heddle_dsl PUBLIC heddle_dialect fmt::fmt-header-only
                                        nlohmann_json::nlohmann_json)
heddle_precompile_mlir(heddle_dsl)
