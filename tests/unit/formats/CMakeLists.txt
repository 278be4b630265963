heddle_add_test(formats_test
  SOURCES SafetensorsTest.cpp
  LIBRARIES heddle_formats nlohmann_json::nlohmann_json)
