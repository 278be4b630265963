# All this goes into users' programs, which keep only what they use and run on any CPU of their
# family, whatever flags heddle itself is built with. Nothing is fused, so that ARM scores and ranks
# hypotheses as x86 does.
add_compile_options(-ffunction-sections -fdata-sections -ffp-contract=off
  $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-march=x86-64>)

add_subdirectory(support)
add_subdirectory(exec)
add_subdirectory(search)
add_subdirectory(tokenizer)
add_subdirectory(text)
add_subdirectory(documents)
add_subdirectory(corpora)
add_subdirectory(session)
add_subdirectory(api)

# The rest spends its time in the folders above, and so need not take long to compile.
add_compile_options($<$<CONFIG:Release>:-O1>)
# A trainer runs only where heddle does.
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(training)
endif()
# A module has no command line.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Emscripten)
  add_subdirectory(tools)
endif()
