# A naive interpreter, which defines what each op computes.
heddle_folder(USES dialect/ops)
heddle_precompile_mlir(${target})
set_source_files_properties(Rounding.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-ffp-contract=off" SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
