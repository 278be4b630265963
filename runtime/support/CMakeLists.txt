# Errors, random numbers, Unicode, files and the terminal.
heddle_folder(
  PUBLIC fmt::fmt-header-only Threads::Threads
  PRIVATE heddle::Pcre2 heddle::Utf8proc nlohmann_json::nlohmann_json)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_subdirectory(glibc)
endif()
