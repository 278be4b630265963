# Corpora, from their texts to batches of tokens.
heddle_folder(
  USES runtime/corpora runtime/exec runtime/training
  PRIVATE nlohmann_json::nlohmann_json heddle::Zlib)
