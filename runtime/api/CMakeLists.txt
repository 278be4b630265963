# The C API, over any program.
heddle_folder(USES runtime/session PRIVATE heddle::SentencePiece)

add_subdirectory(library)
if(CMAKE_SYSTEM_NAME STREQUAL Emscripten)
  add_subdirectory(module)
endif()
