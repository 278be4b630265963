# Files of texts with their translations: corpora, memories and glossaries.
heddle_folder(
  USES runtime/documents/formats runtime/text
  PRIVATE nlohmann_json::nlohmann_json heddle::Expat heddle::Zstd heddle::Zlib)
target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
