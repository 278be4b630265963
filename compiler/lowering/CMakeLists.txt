# The passes over Halide's IR.
heddle_folder(USES compiler/target PRIVATE heddle::Halide)
heddle_precompile_halide(${target})
