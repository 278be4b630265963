# Each CMAKE_SYSTEM_NAME that the runtime is built for has a file here, which sets these variables.

# The subfolders that heddle_folder takes sources from, the most particular first.
set(heddle_systems posix)

# The toolchain's files that heddle links into programs. The second line is for what is linked
# dynamically: shared libraries, and translators for GPUs.
set(heddle_system_files
  crt1.o crti.o crtbeginT.o crtend.o crtn.o libc.a libgcc.a libgcc_eh.a libm.a libstdc++.a
  crtbeginS.o crtendS.o libc.so.6 libc_nonshared.a libm.so.6)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  list(APPEND heddle_system_files ld-linux-aarch64.so.1)
else()
  list(APPEND heddle_system_files ld-linux-x86-64.so.2)
endif()

# The folders of the runtime that make up libheddle_library.a.
set(heddle_library_folders api/library support/glibc)
