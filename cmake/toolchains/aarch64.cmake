# Clang, with the C and C++ libraries that `scripts/setup aarch64` installs.
#
# Clang looks for headers in /usr/aarch64-linux-gnu/include first and in /usr/include last. So the C
# library's headers are those for ARM, while portable ones, such as PCRE2's, are shared with the
# host. Never name /usr/include in a flag, as that would move it to the front.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER clang-22)
set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_C_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_CXX_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld)
