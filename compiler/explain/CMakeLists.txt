add_library(heddle_explain STATIC Outline.cpp Picture.cpp Repeats.cpp Table.cpp)
target_link_libraries(heddle_explain PUBLIC heddle_compiler)
heddle_precompile_mlir(heddle_explain)
