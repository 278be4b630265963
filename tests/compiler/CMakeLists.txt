set(every_gradient schedules/Inputs/every-gradient.cpp)
set_source_files_properties(${every_gradient} PROPERTIES
  COMPILE_DEFINITIONS heddleDefinition=everyGradientDefinition)
add_library(heddle_cases STATIC ${every_gradient}
  Cases.cpp RandomGraph.cpp ReferenceTrainer.cpp SeededModel.cpp ${PROJECT_SOURCE_DIR}/samples/transformer.cpp)
target_compile_definitions(heddle_cases PUBLIC HEDDLE_RESOURCES="${HEDDLE_RESOURCES}")
target_link_libraries(heddle_cases PUBLIC heddle_checks heddle_compiler_driver heddle_frontend_tuning)
heddle_precompile_mlir(heddle_cases)

heddle_add_test(compiler_test
  FOLDERS compiler/* dialect/* frontend/dsl
  LIBRARIES heddle_cases heddle_compiler_check heddle::Halide)
heddle_precompile_mlir(compiler_test)
# PoCL would spend minutes vectorising kernels that each run for a millisecond.
set_tests_properties(compiler_test PROPERTIES COST 2 ENVIRONMENT POCL_WORK_GROUP_METHOD=loops)

add_executable(heddle-listings tools/Listings.cpp)
set_target_properties(heddle-listings PROPERTIES ENABLE_EXPORTS ON) # As heddle, for definitions.
add_executable(heddle-logits tools/Logits.cpp)
add_executable(heddle-make-checks tools/MakeChecks.cpp)
foreach(tool heddle-listings heddle-logits heddle-make-checks)
  target_link_libraries(${tool} PRIVATE heddle_cases)
  set_target_properties(${tool} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_BINARIES})
  heddle_precompile_mlir(${tool})
endforeach()
