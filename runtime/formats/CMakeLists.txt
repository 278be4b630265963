add_library(heddle_formats STATIC
  AtomicFile.cpp
  Checksum.cpp
  Corpus.cpp
  LineReader.cpp
  MappedFile.cpp
  Safetensors.cpp)
target_link_libraries(heddle_formats
  PUBLIC fmt::fmt-header-only
  PRIVATE heddle_runtime nlohmann_json::nlohmann_json ZLIB::ZLIB)
