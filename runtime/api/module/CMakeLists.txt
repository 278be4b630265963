# What makes an ES module of the API and an object that defines heddle_compiled_program.
heddle_folder(USES runtime/api PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
