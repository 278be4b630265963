# What each kind of kernel computes, as Halide algorithms.
heddle_folder(USES compiler/lowering PRIVATE heddle::Halide)
heddle_precompile_halide(${target})
