# heddle_folder([OBJECT|EXECUTABLE NAME] USES FOLDER... PUBLIC LIBRARY... PRIVATE LIBRARY...
#               EXCLUDE SOURCE...)
#
# Makes the current folder one target, of all the sources in it, and sets `target` to its name:
# runtime/exec is heddle_runtime_exec. Its files may include those of the folders that it USES, and
# of the folders that those use. A folder can use only those that were added before it, so there is
# no cycle, and tests/check_layout.py holds the includes to that.
#
# What differs by system lies in subfolders, such as posix/ and windows/. The target also has the
# sources of those that `heddle_systems` lists. Where two sources have one name, it has only the one
# of the earlier subfolder, and a subfolder's replaces the folder's own.
function(heddle_folder)
  cmake_parse_arguments(arg "OBJECT" "EXECUTABLE" "USES;PUBLIC;PRIVATE;EXCLUDE" ${ARGN})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(MAKE_C_IDENTIFIER heddle/${folder} target)
  set(sources)
  set(taken ${arg_EXCLUDE})
  foreach(place IN LISTS heddle_systems ITEMS .)
    file(GLOB found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${place}/*.cpp)
    foreach(source IN LISTS found)
      cmake_path(GET source FILENAME name)
      if(NOT name IN_LIST taken)
        list(APPEND sources ${source})
        list(APPEND taken ${name})
      endif()
    endforeach()
  endforeach()

  set(scope PUBLIC)
  if(arg_EXECUTABLE)
    set(target ${arg_EXECUTABLE})
    add_executable(${target} ${sources})
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_BINARIES})
  elseif(arg_OBJECT)
    add_library(${target} OBJECT ${sources})
  elseif(sources)
    add_library(${target} STATIC ${sources})
  else()
    add_library(${target} INTERFACE)
    set(scope INTERFACE)
  endif()

  foreach(used IN LISTS arg_USES)
    string(MAKE_C_IDENTIFIER heddle/${used} other)
    if(NOT TARGET ${other})
      message(FATAL_ERROR "${folder} uses ${used}, which does not come before it.")
    endif()
    target_link_libraries(${target} ${scope} ${other})
  endforeach()
  target_link_libraries(${target} ${scope} ${arg_PUBLIC})
  if(arg_PRIVATE)
    target_link_libraries(${target} PRIVATE ${arg_PRIVATE})
  endif()
  set(target ${target} PARENT_SCOPE)
endfunction()
