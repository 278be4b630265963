add_library(heddle_formats STATIC MappedFile.cpp Safetensors.cpp)
target_link_libraries(heddle_formats PUBLIC fmt::fmt-header-only PRIVATE nlohmann_json::nlohmann_json)
