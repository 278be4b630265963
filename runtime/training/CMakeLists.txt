# The recipe of a run, which all parts of training share.
heddle_folder(USES runtime/support)

add_subdirectory(data)
add_subdirectory(metrics)
add_subdirectory(store)
add_subdirectory(loop)
