# Threads, memory and devices, and the calls of a program's functions.
heddle_folder(USES runtime/support PRIVATE ${CMAKE_DL_LIBS})
