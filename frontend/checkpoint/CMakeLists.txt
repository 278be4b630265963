# A model folder's configuration and tensors.
heddle_folder(USES runtime/support PUBLIC heddle::MLIR nlohmann_json::nlohmann_json)
