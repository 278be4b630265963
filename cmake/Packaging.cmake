# `cpack` in the build folder writes an archive and a Debian package.

# Zstandard takes seconds over these 450 MB, where xz takes minutes.
set(CPACK_GENERATOR TZST DEB)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_PACKAGE_FILE_NAME heddle-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The heddle maintainers" CACHE STRING "The Debian package's maintainer")
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/package/PerGenerator.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Turns a model into one executable or C library that translates.")
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libc6 (>= 2.36)" "libcurl4" "libgcc-s1" "libssl3" "libstdc++6 (>= 12)" "libzstd1" "zlib1g"
  "libllvm22 (>= 1:${LLVM_PACKAGE_VERSION})" "libmlir-22 (>= 1:${LLVM_PACKAGE_VERSION})")
list(JOIN CPACK_DEBIAN_PACKAGE_DEPENDS ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++ | c++-compiler")

set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
