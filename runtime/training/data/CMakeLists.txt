# Corpora, from their files to batches of tokens.
heddle_folder(
  USES runtime/exec runtime/text runtime/training
  PRIVATE nlohmann_json::nlohmann_json heddle::Expat heddle::Zstd ZLIB::ZLIB)
