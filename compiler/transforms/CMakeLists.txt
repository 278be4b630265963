heddle_tablegen(heddle_passes_generated Passes.td Passes.h.inc -gen-pass-decls)

add_library(heddle_transforms STATIC
  ../Layout.cpp
  BlockLogits.cpp
  DeriveAttentionMaps.cpp
  DeriveDecoder.cpp
  DeriveTraining.cpp
  Differentiate.cpp
  DisableDropout.cpp
  ExactWeights.cpp
  Fuse.cpp
  HoistConstants.cpp
  MemoryPlan.cpp
  NarrowCaches.cpp
  NarrowTraining.cpp
  PackWeights.cpp
  Pipeline.cpp
  PlanMemory.cpp
  Quantize.cpp)
target_link_libraries(heddle_transforms PUBLIC heddle_dialect heddle_passes_generated)
heddle_precompile_mlir(heddle_transforms)
