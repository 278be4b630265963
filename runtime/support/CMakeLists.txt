# Errors, random numbers, Unicode, files and the terminal.
heddle_folder(
  PUBLIC fmt::fmt-header-only Threads::Threads
  PRIVATE heddle::Pcre2 heddle::Utf8proc nlohmann_json::nlohmann_json)

add_subdirectory(glibc)
