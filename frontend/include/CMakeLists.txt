# The DSL's public headers, which heddle keeps beside itself for compiling definitions.
heddle_folder()
target_include_directories(${target} INTERFACE .)

file(MAKE_DIRECTORY ${HEDDLE_RESOURCES}/include/heddle)
file(GLOB public_headers CONFIGURE_DEPENDS heddle/*.h)
foreach(header IN LISTS public_headers)
  configure_file(${header} ${HEDDLE_RESOURCES}/include/heddle/ COPYONLY)
endforeach()
