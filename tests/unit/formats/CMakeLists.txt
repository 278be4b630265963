heddle_add_test(formats_test
  SOURCES CorpusTest.cpp SafetensorsTest.cpp
  LIBRARIES heddle_formats nlohmann_json::nlohmann_json ZLIB::ZLIB)
