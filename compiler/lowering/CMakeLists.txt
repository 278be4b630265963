# The passes over Halide's IR, and all other uses of Halide's internals.
heddle_folder(USES compiler/target PRIVATE heddle::Halide)
heddle_precompile_halide(${target})
