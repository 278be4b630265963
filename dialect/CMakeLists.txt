add_subdirectory(ir)
add_subdirectory(ops)
add_subdirectory(gradients)
add_subdirectory(reference)
