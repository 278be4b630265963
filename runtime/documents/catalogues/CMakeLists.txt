# Programs' messages, in PO and JSON.
heddle_folder(USES runtime/documents/plain PRIVATE nlohmann_json::nlohmann_json)
