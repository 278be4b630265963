# With an object that defines heddle_compiled_program, a translator.
heddle_folder(USES runtime/session runtime/tools PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(${target} PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")
# heddle links the library for its flags, and has a `main` of its own.
set_source_files_properties(Main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
