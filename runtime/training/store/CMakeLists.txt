# What a run writes: checkpoints, logs and the model folder.
heddle_folder(
  USES runtime/training/data runtime/training/metrics
  PRIVATE nlohmann_json::nlohmann_json)
