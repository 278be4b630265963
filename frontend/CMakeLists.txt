add_subdirectory(dsl)

# Model folders, here or on the Hub. This part knows nothing of the IR.
add_library(heddle_checkpoint STATIC
  checkpoint/Alphabets.cpp
  checkpoint/Checkpoint.cpp
  checkpoint/Config.cpp
  checkpoint/Pickle.cpp
  checkpoint/TorchFile.cpp
  checkpoint/Zip.cpp
  hub/Digest.cpp
  hub/Download.cpp
  hub/HubClient.cpp
  hub/HubFolder.cpp
  hub/HubSettings.cpp
  tokenizers/FolderTokenizer.cpp
  tokenizers/Languages.cpp
  tokenizers/SentencePieces.cpp
  tokenizers/TokenList.cpp
  tokenizers/TokenizerJson.cpp
  tokenizers/TokenizerSettings.cpp
  training/AddTokens.cpp
  training/TextSample.cpp
  training/TrainedFolder.cpp
  training/Vocabulary.cpp)
target_compile_definitions(heddle_checkpoint PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")
target_link_libraries(heddle_checkpoint
  PUBLIC heddle_formats heddle_runtime nlohmann_json::nlohmann_json
  PRIVATE CURL::libcurl OpenSSL::Crypto
          heddle::MLIR heddle::SentencePiece heddle::SentencePieceTrainer)

add_library(heddle_families OBJECT
  models/Bart.cpp
  models/EncoderDecoder.cpp
  models/Gpt2.cpp
  models/M2m100.cpp
  models/Marian.cpp
  models/T5.cpp)
target_include_directories(heddle_families PRIVATE include)
# Errors cite lines of the built-in definitions, but should not say where heddle was built.
target_compile_options(heddle_families PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=heddle/)

add_library(heddle_frontend STATIC
  LoadModel.cpp
  checkpoint/Generation.cpp
  definition/ChildProcess.cpp
  definition/DefinitionFile.cpp
  definition/TrustedCode.cpp
  models/Families.cpp
  training/Freeze.cpp
  training/Repair.cpp
  weights/BindWeights.cpp
  weights/SeedWeights.cpp)
target_include_directories(heddle_frontend PUBLIC include)
target_link_libraries(heddle_frontend
  PUBLIC heddle_checkpoint heddle_dialect heddle_dsl
  PRIVATE heddle_families heddle::SentencePiece ${CMAKE_DL_LIBS})
heddle_precompile_mlir(heddle_frontend)

# A definition file finds the DSL in the executable that loads it. That executable sets
# ENABLE_EXPORTS, and needs every object of the DSL, not just those that it calls itself.
target_sources(heddle_frontend INTERFACE $<TARGET_OBJECTS:heddle_dsl>)

file(MAKE_DIRECTORY ${HEDDLE_RESOURCES}/include/heddle)
file(GLOB public_headers CONFIGURE_DEPENDS include/heddle/*.h)
foreach(header IN LISTS public_headers)
  configure_file(${header} ${HEDDLE_RESOURCES}/include/heddle/ COPYONLY)
endforeach()
