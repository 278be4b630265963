# Errors, random numbers, Unicode, files and the terminal.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(only_for_heddle_and_trainers DiskSpace.cpp Safetensors.cpp)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Emscripten)
  set(processes_and_disks
    AtomicFile.cpp Console.cpp Input.cpp Output.cpp Pages.cpp Process.cpp Scratch.cpp
    SharedLibrary.cpp Spool.cpp Terminal.cpp)
endif()
heddle_folder(
  EXCLUDE ${only_for_heddle_and_trainers} ${processes_and_disks}
  PUBLIC fmt::fmt-header-only Threads::Threads ${CMAKE_DL_LIBS}
  PRIVATE heddle::Pcre2 heddle::Utf8proc nlohmann_json::nlohmann_json)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_subdirectory(glibc)
endif()
