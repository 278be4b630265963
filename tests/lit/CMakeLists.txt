add_test(NAME lit
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit --verbose ${CMAKE_CURRENT_SOURCE_DIR}
          -Dbuild=${PROJECT_BINARY_DIR} -Dllvm_tools=${LLVM_TOOLS_BINARY_DIR})
