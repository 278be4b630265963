# The C API, over any program.
add_library(heddle_api STATIC
  Arguments.cpp
  Fork.cpp
  Result.cpp
  SessionHandle.cpp
  Startup.cpp
  Status.cpp
  Table.cpp)
target_link_libraries(heddle_api PUBLIC heddle_runtime PRIVATE heddle::SentencePiece)

# What makes a library of that and an object that defines heddle_compiled_program.
add_library(heddle_library STATIC
  library/Allocation.cpp
  library/Entry.cpp
  library/Random.cpp
  library/Unwinding.cpp)

foreach(library heddle_api heddle_library)
  target_compile_options(${library} PRIVATE $<TARGET_PROPERTY:heddle_runtime,COMPILE_OPTIONS>)
endforeach()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64) # AArch64 always has TLS descriptors.
  set_source_files_properties(library/Unwinding.cpp PROPERTIES COMPILE_OPTIONS -mtls-dialect=gnu2)
endif()
