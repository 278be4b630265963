# The table of formats, and the encodings that they share.
heddle_folder(USES runtime/documents/catalogues runtime/documents/web runtime/documents/xml)
