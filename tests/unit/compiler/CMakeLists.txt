set(every_gradient ${PROJECT_SOURCE_DIR}/tests/lit/compiler/schedules/Inputs/every-gradient.cpp)
set_source_files_properties(${every_gradient} PROPERTIES
  COMPILE_DEFINITIONS heddleDefinition=everyGradientDefinition)
add_library(heddle_cases STATIC ${every_gradient}
  Cases.cpp RandomGraph.cpp Student.cpp Subject.cpp ${PROJECT_SOURCE_DIR}/samples/transformer.cpp)
target_compile_definitions(heddle_cases PUBLIC HEDDLE_RESOURCES="${HEDDLE_RESOURCES}")
target_link_libraries(heddle_cases PUBLIC heddle_checks heddle_compiler heddle_frontend)
heddle_precompile_mlir(heddle_cases)

heddle_add_test(compiler_test
  SOURCES CheckTest.cpp GradientTest.cpp KernelTest.cpp LayerTest.cpp NarrowTest.cpp
    ProfileTest.cpp TrainingTest.cpp TransformerTest.cpp
  LIBRARIES heddle_cases heddle_check)
heddle_precompile_mlir(compiler_test)
# PoCL would spend minutes vectorising kernels that each run for a millisecond.
set_tests_properties(compiler_test PROPERTIES COST 2 ENVIRONMENT POCL_WORK_GROUP_METHOD=loops)

heddle_add_test(math_test SOURCES MathTest.cpp LIBRARIES heddle_kernels heddle::Halide)

add_executable(heddle-listings Listings.cpp)
set_target_properties(heddle-listings PROPERTIES ENABLE_EXPORTS ON) # As heddle, for definitions.
add_executable(heddle-logits Logits.cpp)
add_executable(heddle-make-checks MakeChecks.cpp)
foreach(tool heddle-listings heddle-logits heddle-make-checks)
  target_link_libraries(${tool} PRIVATE heddle_cases)
  set_target_properties(${tool} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_BINARIES})
  heddle_precompile_mlir(${tool})
endforeach()
