# CPack reads this once for each kind of package.

# Debian has LLVM and MLIR, and keeps them patched, so its package is the component heddle alone.
if(CPACK_GENERATOR STREQUAL DEB)
  list(TRANSFORM CPACK_INSTALL_CMAKE_PROJECTS REPLACE ^ALL$ heddle)
endif()
