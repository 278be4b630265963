add_executable(heddle-opt main.cpp)
target_link_libraries(heddle-opt PRIVATE heddle_transforms)
set_target_properties(heddle-opt PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_BINARIES})
