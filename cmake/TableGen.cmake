# heddle_tablegen(TARGET [SOURCE OUTPUT ACTION]...): runs mlir-tblgen for each triple. Whatever
# links TARGET includes the outputs by their path from the project's root, as system headers.
function(heddle_tablegen target)
  set(root ${PROJECT_BINARY_DIR}/generated)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  file(MAKE_DIRECTORY ${root}/${folder})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  while(ARGN)
    list(POP_FRONT ARGN source name action)
    set(output ${root}/${folder}/${name})
    add_custom_command(OUTPUT ${output}
      COMMAND ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen ${action} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
              -I${PROJECT_SOURCE_DIR} ${includes} -o ${output} -d ${output}.d --write-if-changed
      DEPENDS ${source}
      DEPFILE ${output}.d)
    list(APPEND outputs ${output})
  endwhile()
  add_library(${target} INTERFACE ${outputs})
  target_include_directories(${target} SYSTEM INTERFACE ${root})
endfunction()
