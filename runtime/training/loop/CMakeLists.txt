# Steps, validation and the schedule of a run.
heddle_folder(USES runtime/session runtime/training/store PRIVATE nlohmann_json::nlohmann_json)
