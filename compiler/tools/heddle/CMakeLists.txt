add_executable(heddle
  Build.cpp Cache.cpp Check.cpp Explain.cpp Main.cpp Outputs.cpp Reporter.cpp Train.cpp
  Translate.cpp)
target_compile_definitions(heddle PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")
target_link_libraries(heddle PRIVATE
  CLI11::CLI11 heddle_check heddle_explain heddle_frontend heddle_trainer heddle_translator)
set_target_properties(heddle PROPERTIES
  ENABLE_EXPORTS ON # Definition files link against the DSL in here.
  RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_BINARIES})
