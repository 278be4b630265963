# What needs only the runtime, and so can check compiled code on a machine without LLVM.
add_library(heddle_harness STATIC LoadedProgram.cpp Pairs.cpp Stepper.cpp)
target_link_libraries(heddle_harness PUBLIC heddle_runtime)
if(CMAKE_CROSSCOMPILING)
  return()
endif()

add_library(heddle_check STATIC
  Blame.cpp
  CheckDecoding.cpp
  CheckGradients.cpp
  CheckQuantization.cpp
  CheckReference.cpp
  Sample.cpp
  Slopes.cpp
  Specimen.cpp)
target_link_libraries(heddle_check PUBLIC heddle_compiler heddle_harness)
heddle_precompile_mlir(heddle_check)
