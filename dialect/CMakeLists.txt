add_subdirectory(ir)
add_subdirectory(ops)
add_subdirectory(gradients)
add_subdirectory(reference)

# The dialect registers its ops, and an op's class names its gradient rule, so these link as one.
target_link_libraries(heddle_dialect_ir INTERFACE heddle_dialect_ops)
target_link_libraries(heddle_dialect_ops INTERFACE heddle_dialect_gradients)
