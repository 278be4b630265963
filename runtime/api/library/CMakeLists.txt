# What makes a library of the API and an object that defines heddle_compiled_program.
heddle_folder(USES runtime/api)
