# Scores and learning curves.
heddle_folder(USES runtime/support PRIVATE nlohmann_json::nlohmann_json)
