# Functions that are newer than the oldest glibc that a library supports.
heddle_folder()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64) # AArch64 always has TLS descriptors.
  set_source_files_properties(Unwinding.cpp PROPERTIES COMPILE_OPTIONS -mtls-dialect=gnu2)
endif()
