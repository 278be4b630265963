# Parsing MLIR's headers takes longer than compiling most of the files that include them.

# heddle_precompile_mlir(TARGET): the first target precompiles them, and the others reuse that.
function(heddle_precompile_mlir target)
  get_property(owner GLOBAL PROPERTY heddle_precompiled_mlir)
  if(owner)
    target_precompile_headers(${target} REUSE_FROM ${owner})
    get_target_property(type ${target} TYPE)
    if(type STREQUAL EXECUTABLE) # Its -fPIE would not match.
      target_compile_options(${target} PRIVATE -fPIC)
    endif()
    return()
  endif()
  set_property(GLOBAL PROPERTY heddle_precompiled_mlir ${target})
  target_precompile_headers(${target} PRIVATE
    <mlir/Dialect/Arith/IR/Arith.h>
    <mlir/Dialect/Func/IR/FuncOps.h>
    <mlir/Dialect/Math/IR/Math.h>
    <mlir/IR/BuiltinOps.h>
    <mlir/IR/PatternMatch.h>
    <mlir/Pass/PassManager.h>
    <filesystem>)
endfunction()

# heddle_precompile_halide(TARGET): the same, for the folders that see Halide.
function(heddle_precompile_halide target)
  # Their files use MLIR's names or Halide's unqualified, which must not meet.
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  get_property(owner GLOBAL PROPERTY heddle_precompiled_halide)
  if(owner)
    target_precompile_headers(${target} REUSE_FROM ${owner})
    return()
  endif()
  set_property(GLOBAL PROPERTY heddle_precompiled_halide ${target})
  target_precompile_headers(${target} PRIVATE
    <Halide.h> <mlir/Dialect/Func/IR/FuncOps.h> ${PROJECT_SOURCE_DIR}/dialect/ops/Ops.h)
endfunction()
