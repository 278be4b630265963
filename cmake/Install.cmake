# What `cmake --install` installs. heddle finds the rest from its own path, so the layout is fixed
# and the tree can be moved. The component llvm is left out where the system's packages provide it.

set(own_libraries lib/heddle/lib)

# install_real(FILE FOLDER COMPONENT): the file that a symbolic link names, by the link's name.
function(install_real file folder component)
  file(REAL_PATH ${file} real)
  cmake_path(GET file FILENAME name)
  install(PROGRAMS ${real} DESTINATION ${folder} RENAME ${name} COMPONENT ${component})
endfunction()

set_target_properties(heddle PROPERTIES
  INSTALL_RPATH "$ORIGIN/../${own_libraries};${LLVM_LIBRARY_DIR}")
install(TARGETS heddle RUNTIME DESTINATION bin COMPONENT heddle)
install(DIRECTORY ${HEDDLE_RESOURCES} DESTINATION lib COMPONENT heddle PATTERN ld.lld EXCLUDE
  PATTERN heddle-server EXCLUDE)
install_real(${HEDDLE_DEPS}/halide-21.0.0/lib64/libHalide.so ${own_libraries} heddle)

# The linker and LLVM's libraries look for their own in $ORIGIN/../lib, hence these two folders.
install_real(${HEDDLE_LLD} lib/heddle/bin heddle)
file(CREATE_LINK bin/ld.lld ${PROJECT_BINARY_DIR}/ld.lld SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/ld.lld DESTINATION lib/heddle COMPONENT heddle)
foreach(library LLVM MLIR)
  install_real(${LLVM_LIBRARY_DIR}/lib${library}.so.${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR}
    ${own_libraries} llvm)
endforeach()
# Debian's LLVM needs this, which few machines have.
find_library(HEDDLE_Z3 libz3.so.4)
if(HEDDLE_Z3)
  install_real(${HEDDLE_Z3} ${own_libraries} llvm)
endif()

set_target_properties(heddle-server PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS heddle-server RUNTIME DESTINATION lib/heddle/bin COMPONENT heddle)
foreach(library ${HEDDLE_CLD2} ${HEDDLE_HTTPLIB})
  install_real(${library} ${own_libraries} heddle)
endforeach()

# find_package(heddle), which works on the build folder too.
include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR}/lib/cmake/heddle)
configure_file(cmake/package/heddleConfig.cmake ${package}/heddleConfig.cmake COPYONLY)
write_basic_package_version_file(${package}/heddleConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(DIRECTORY ${package} DESTINATION lib/cmake COMPONENT heddle)

set(documents share/doc/heddle)
install(FILES CHANGELOG.md CONTRIBUTING.md LICENSE README.md DESTINATION ${documents}
  COMPONENT heddle)
install(DIRECTORY docs samples DESTINATION ${documents} COMPONENT heddle
  USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

# The licences of what heddle carries. Halide's is the comment that its header begins with.
file(READ ${HEDDLE_DEPS}/halide-21.0.0/include/Halide.h halide LIMIT 32768)
string(FIND "${halide}" "\n*/" end)
string(SUBSTRING "${halide}" 3 ${end} halide)
file(WRITE ${PROJECT_BINARY_DIR}/licenses/halide "${halide}\n")
install(DIRECTORY ${PROJECT_BINARY_DIR}/licenses DESTINATION ${documents} COMPONENT heddle)
install(DIRECTORY ${HEDDLE_DEPS}/sentencepiece-0.2.1/licenses DESTINATION ${documents}
  COMPONENT heddle OPTIONAL)
install(DIRECTORY ${HEDDLE_DEPS}/emscripten-4.0.9-sysroot/licenses DESTINATION ${documents}
  COMPONENT heddle OPTIONAL)
foreach(name libcld2-0 libcpp-httplib0.11
             libc6 libcli11-dev libcmark-gfm-dev libexpat1 libfmt-dev libgumbo-dev libllvm22
             libminizip-dev libopenmpi3 libpcre2-dev libstdc++6 libutf8proc-dev libutfcpp-dev
             libz3-4 libzstd1 nlohmann-json3-dev opencl-c-headers zlib1g mingw-w64-common)
  install(FILES /usr/share/doc/${name}/copyright DESTINATION ${documents}/licenses RENAME ${name}
    COMPONENT heddle OPTIONAL)
endforeach()
