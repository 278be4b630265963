# The program that `heddle serve` becomes. It reaches models only through runtime/api/Api.h, and
# links none of the code behind that header. Unlike the rest of the runtime, it is for Linux alone.
add_subdirectory(flags)
add_subdirectory(http)

find_library(HEDDLE_CLD2 libcld2.so.0 REQUIRED)
heddle_folder(
  EXECUTABLE heddle-server
  USES runtime/tools/server/flags runtime/tools/server/http
  PRIVATE ${HEDDLE_CLD2} OpenSSL::Crypto ${CMAKE_DL_LIBS})
set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_RESOURCES}/bin)

# The web page goes into the program as string literals.
foreach(name index.html page.css page.js icon.svg)
  file(READ page/${name} text)
  file(CONFIGURE OUTPUT page/${name}.inc CONTENT "R\"heddle(@text@)heddle\"" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
endforeach()
target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
