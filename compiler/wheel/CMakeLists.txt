# Packs a model's shared library as a Python wheel.
heddle_folder(USES runtime/support PRIVATE heddle::MLIR heddle::Minizip heddle::Zlib OpenSSL::Crypto)
target_compile_definitions(${target} PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")

# What every wheel holds besides its library: the package, and the licences of the library's code.
set(link_inputs)
file(GLOB modules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/python/*.py)
foreach(file IN LISTS modules ITEMS ${PROJECT_SOURCE_DIR}/runtime/python/py.typed)
  cmake_path(GET file FILENAME name)
  heddle_link_input(wheel/package/${name} ${file})
endforeach()

heddle_link_input(wheel/licenses/heddle ${PROJECT_SOURCE_DIR}/LICENSE)
heddle_link_input(wheel/licenses/halide ${PROJECT_BINARY_DIR}/licenses/halide)
# Debian's copyright files cite the common licences without quoting them.
file(GLOB texts ${HEDDLE_DEPS}/sentencepiece-0.2.1/licenses/*
  /usr/share/common-licenses/GPL-3 /usr/share/common-licenses/LGPL-2.1)
foreach(file IN LISTS texts)
  cmake_path(GET file FILENAME name)
  heddle_link_input(wheel/licenses/${name} ${file})
endforeach()
foreach(name libc6 libcmark-gfm-dev libexpat1 libfmt-dev libgumbo-dev libminizip-dev libpcre2-dev
             libstdc++6 libutf8proc-dev libutfcpp-dev libzstd1 nlohmann-json3-dev opencl-c-headers
             zlib1g)
  if(EXISTS /usr/share/doc/${name}/copyright)
    heddle_link_input(wheel/licenses/${name} /usr/share/doc/${name}/copyright)
  endif()
endforeach()

add_custom_target(heddle_wheel_inputs DEPENDS ${link_inputs})
add_dependencies(${target} heddle_wheel_inputs)
