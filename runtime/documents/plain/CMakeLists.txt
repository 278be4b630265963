# Formats whose lines break sentences: subtitles and wrapped paragraphs.
heddle_folder(USES runtime/documents)
