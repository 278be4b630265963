# Goes into users' programs, where it stands in for Halide's runtime.
heddle_folder(OBJECT)
target_include_directories(${target} SYSTEM PRIVATE
  $<TARGET_PROPERTY:heddle::Halide,INTERFACE_INCLUDE_DIRECTORIES>)
