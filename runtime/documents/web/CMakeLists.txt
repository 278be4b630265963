# Markdown and HTML.
heddle_folder(USES runtime/documents PRIVATE heddle::CmarkExtensions heddle::Cmark heddle::Gumbo)
