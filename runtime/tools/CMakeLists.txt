# What the programs share. Only this folder and those inside it print, or decide an exit status.
heddle_folder(USES runtime/exec PUBLIC CLI11::CLI11)

add_subdirectory(translator)
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(server)
  add_subdirectory(trainer)
endif()
