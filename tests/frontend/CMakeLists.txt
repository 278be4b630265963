heddle_add_test(checkpoint_test
  FOLDERS frontend/checkpoint frontend/hub frontend/tokenizers
  LIBRARIES heddle_frontend_hub heddle_frontend_tokenizers heddle::SentencePiece)
target_sources(checkpoint_test PRIVATE hub/MockServer.cpp)
target_compile_definitions(checkpoint_test PRIVATE
  TESTS_PYTHON="${HEDDLE_DEPS}/venv/bin/python"
  TORCH_FILES="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds/torch")

heddle_add_test(frontend_test
  FOLDERS frontend/load frontend/tuning
  LIBRARIES heddle_dialect_reference heddle_frontend_tuning)
target_compile_definitions(frontend_test PRIVATE HEDDLE_RESOURCES="${HEDDLE_RESOURCES}")
set_target_properties(frontend_test PROPERTIES ENABLE_EXPORTS ON)

add_executable(heddle-tokenize tools/Tokenize.cpp)
target_link_libraries(heddle-tokenize PRIVATE heddle_frontend_tokenizers)
set_target_properties(heddle-tokenize PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_BINARIES})

add_executable(heddle-prompt tools/Prompt.cpp)
target_link_libraries(heddle-prompt PRIVATE heddle_frontend_load)
set_target_properties(heddle-prompt PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_BINARIES})
