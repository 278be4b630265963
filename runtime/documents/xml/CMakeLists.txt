# XLIFF and DOCX.
heddle_folder(USES runtime/documents PRIVATE heddle::Expat heddle::Minizip heddle::Zlib)
