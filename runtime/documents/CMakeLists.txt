# The formats of documents. Each finds what there is to translate in a file, and writes that back.
heddle_folder(
  USES runtime/support
  PRIVATE nlohmann_json::nlohmann_json heddle::CmarkExtensions heddle::Cmark heddle::Expat
          heddle::Gumbo heddle::Minizip heddle::Zlib)
target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
