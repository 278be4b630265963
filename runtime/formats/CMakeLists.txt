add_library(heddle_formats STATIC
  AtomicFile.cpp
  ByteReader.cpp
  Checksum.cpp
  Corpus.cpp
  LineReader.cpp
  MappedFile.cpp
  Origin.cpp
  Safetensors.cpp
  Scratch.cpp
  Spool.cpp
  corpus/JsonLines.cpp
  corpus/Names.cpp
  corpus/Rows.cpp
  corpus/Table.cpp
  corpus/Tmx.cpp)
target_link_libraries(heddle_formats
  PUBLIC fmt::fmt-header-only
  PRIVATE heddle_runtime nlohmann_json::nlohmann_json heddle::Expat heddle::Zstd ZLIB::ZLIB)
