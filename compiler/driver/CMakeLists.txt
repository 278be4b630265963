# Runs the stages in order.
heddle_folder(USES compiler/host compiler/link compiler/schedules frontend/load)
heddle_precompile_mlir(${target})
