# The C API, over any program.
heddle_folder(USES runtime/session PRIVATE heddle::SentencePiece)

add_subdirectory(library)
