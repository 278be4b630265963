heddle_add_test(formats_test
  SOURCES CorpusFormatsTest.cpp CorpusTest.cpp SafetensorsTest.cpp
  LIBRARIES heddle_formats nlohmann_json::nlohmann_json heddle::Zstd ZLIB::ZLIB)
