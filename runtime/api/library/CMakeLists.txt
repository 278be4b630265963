# What makes a library of the API and an object that defines heddle_compiled_program.
heddle_folder(USES runtime/api)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64) # AArch64 always has TLS descriptors.
  set_source_files_properties(Unwinding.cpp PROPERTIES COMPILE_OPTIONS -mtls-dialect=gnu2)
endif()
