add_subdirectory(transforms)

add_library(heddle_compiler STATIC
  Compiler.cpp
  Isa.cpp
  codegen/HostFunctions.cpp
  codegen/HostProgram.cpp
  codegen/Kernels.cpp
  codegen/Link.cpp
  codegen/MachineCode.cpp
  codegen/Scratch.cpp
  codegen/WeightImage.cpp
  kernels/Attention.cpp
  kernels/Candidates.cpp
  kernels/Fold.cpp
  kernels/Interface.cpp
  kernels/Linear.cpp
  kernels/Math.cpp
  kernels/Rows.cpp
  kernels/Scalars.cpp
  kernels/Store.cpp
  schedules/CpuLinear.cpp
  schedules/CpuRows.cpp)
target_link_libraries(heddle_compiler
  PUBLIC heddle_transforms
  PRIVATE heddle_runtime heddle::Halide fmt::fmt-header-only)

add_library(heddle_halide_hooks OBJECT codegen/support/HalideHooks.cpp)
target_include_directories(heddle_halide_hooks SYSTEM PRIVATE
  $<TARGET_PROPERTY:heddle::Halide,INTERFACE_INCLUDE_DIRECTORIES>)

include(LinkInputs)
add_dependencies(heddle_compiler heddle_link_inputs)

add_subdirectory(tools/heddle)
add_subdirectory(tools/heddle-opt)
