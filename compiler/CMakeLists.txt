add_subdirectory(transforms)

# All that sees Halide.
add_library(heddle_kernels STATIC
  codegen/Kernels.cpp
  kernels/Adam.cpp
  kernels/Attention.cpp
  kernels/Candidates.cpp
  kernels/Constants.cpp
  kernels/Fold.cpp
  kernels/Interface.cpp
  kernels/Linear.cpp
  kernels/Loss.cpp
  kernels/Math.cpp
  kernels/Narrow.cpp
  kernels/Pack.cpp
  kernels/Partners.cpp
  kernels/Recurrence.cpp
  kernels/Rows.cpp
  kernels/Scalars.cpp
  kernels/Store.cpp
  kernels/Sums.cpp
  schedules/BytePairs.cpp
  schedules/CpuAttention.cpp
  schedules/CpuLinear.cpp
  schedules/CpuNarrow.cpp
  schedules/CpuRows.cpp
  schedules/CpuTraining.cpp
  schedules/GpuAttention.cpp
  schedules/GpuLinear.cpp
  schedules/GpuRows.cpp
  schedules/GpuTraining.cpp
  schedules/LoadAhead.cpp
  schedules/Prefetches.cpp
  schedules/ThreadPrivate.cpp)
target_link_libraries(heddle_kernels PRIVATE heddle_transforms heddle::Halide fmt::fmt-header-only)
# Its files use MLIR's names or Halide's unqualified, which must not meet.
set_target_properties(heddle_kernels PROPERTIES UNITY_BUILD OFF)
target_precompile_headers(heddle_kernels PRIVATE
  <Halide.h> <mlir/Dialect/Func/IR/FuncOps.h> ${PROJECT_SOURCE_DIR}/dialect/Ops.h)

add_library(heddle_compiler STATIC
  Compiler.cpp
  Costs.cpp
  Isa.cpp
  codegen/Archive.cpp
  codegen/HostBuilder.cpp
  codegen/HostFunctions.cpp
  codegen/HostProfile.cpp
  codegen/HostProgram.cpp
  codegen/Install.cpp
  codegen/Library.cpp
  codegen/Link.cpp
  codegen/MachineCode.cpp
  codegen/Mirrors.cpp
  codegen/WeightImage.cpp)
target_link_libraries(heddle_compiler
  PUBLIC heddle_formats heddle_transforms
  PRIVATE heddle_kernels heddle_runtime)
heddle_precompile_mlir(heddle_compiler)
set_source_files_properties(codegen/Library.cpp PROPERTIES
  COMPILE_DEFINITIONS HEDDLE_VERSION="${PROJECT_VERSION}")

add_dependencies(heddle_compiler heddle_link_inputs)

add_subdirectory(check)
add_subdirectory(explain)
add_subdirectory(tools/heddle)
add_subdirectory(tools/heddle-opt)
