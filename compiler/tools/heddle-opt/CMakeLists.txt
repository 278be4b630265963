# Runs passes on text IR.
heddle_folder(EXECUTABLE heddle-opt USES compiler/transforms)
