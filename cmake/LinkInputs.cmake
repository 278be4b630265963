# The target heddle_link_inputs gathers the linker and all that it reads in HEDDLE_RESOURCES, so
# that heddle needs no C++ toolchain to link a translator, a trainer or a library.

function(heddle_link_input name source)
  add_custom_command(OUTPUT ${HEDDLE_RESOURCES}/${name}
    COMMAND ${CMAKE_COMMAND} -E copy ${source} ${HEDDLE_RESOURCES}/${name}
    DEPENDS ${source} ${ARGN})
  set(link_inputs ${link_inputs} ${HEDDLE_RESOURCES}/${name} PARENT_SCOPE)
endfunction()

# heddle_link_folders(NAME FOLDER...): the archive libheddle_NAME.a, of the objects of some folders.
function(heddle_link_folders name)
  add_library(heddle_archive_${name} STATIC)
  foreach(folder IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER heddle/runtime/${folder} target)
    target_sources(heddle_archive_${name} PRIVATE $<TARGET_OBJECTS:${target}>)
  endforeach()
  heddle_link_input(libheddle_${name}.a $<TARGET_FILE:heddle_archive_${name}>)
  set(link_inputs ${link_inputs} PARENT_SCOPE)
endfunction()

file(MAKE_DIRECTORY ${HEDDLE_RESOURCES})
if(CMAKE_CROSSCOMPILING)
  set(target_flag --target=${CMAKE_CXX_COMPILER_TARGET})
else()
  # One linker serves every platform.
  find_program(HEDDLE_LLD ld.lld HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
  file(CREATE_LINK ${HEDDLE_LLD} ${HEDDLE_RESOURCES}/ld.lld SYMBOLIC)
endif()

foreach(name ${heddle_system_files})
  if(IS_ABSOLUTE ${name})
    cmake_path(GET name FILENAME file)
    heddle_link_input(${file} ${name})
    continue()
  endif()
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${target_flag} -print-file-name=${name}
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  # glibc's libm.a is a linker script that names the real archive.
  file(STRINGS ${path} script LIMIT_INPUT 256 REGEX "^GROUP")
  if(script MATCHES "\\( ([^ ]+)")
    set(path ${CMAKE_MATCH_1})
  endif()
  heddle_link_input(${name} ${path})
endforeach()

heddle_link_input(Api.h ${PROJECT_SOURCE_DIR}/runtime/api/Api.h)
heddle_link_folders(api api)
heddle_link_folders(library ${heddle_library_folders})
heddle_link_input(halide-hooks.o $<TARGET_OBJECTS:heddle_compiler_host_hooks> heddle_compiler_host_hooks)
heddle_link_folders(runtime support exec search tokenizer text corpora session
  documents documents/catalogues documents/formats documents/plain documents/web documents/xml)
if(TARGET heddle_runtime_tools_translator)
  heddle_link_folders(translator tools/translator)
endif()
heddle_link_input(libsentencepiece.a $<TARGET_FILE:heddle::SentencePiece>)
foreach(archive IN LISTS heddle_archives)
  cmake_path(GET archive FILENAME name)
  heddle_link_input(${name} ${archive})
endforeach()
if(TARGET heddle_runtime_tools_trainer)
  heddle_link_folders(trainer
    training training/data training/metrics training/store training/loop tools/trainer)
endif()
if(TARGET heddle_mpi)
  heddle_link_input(mpi-group.o $<TARGET_OBJECTS:heddle_mpi> heddle_mpi)
  # Only for its symbols: a trainer loads the one that is installed where it runs.
  list(GET MPI_C_LIBRARIES 0 mpi)
  heddle_link_input(libmpi.so ${mpi})
endif()

add_custom_target(heddle_link_inputs ALL DEPENDS ${link_inputs})
