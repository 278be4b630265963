# In what order each processor computes it.
heddle_folder(USES compiler/kernels PRIVATE heddle::Halide)
heddle_precompile_halide(${target})
