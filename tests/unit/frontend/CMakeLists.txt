heddle_add_test(checkpoint_test
  SOURCES CheckpointTest.cpp HubTest.cpp MockServer.cpp VocabularyTest.cpp
  LIBRARIES heddle_checkpoint heddle::SentencePiece Threads::Threads)
target_compile_definitions(checkpoint_test PRIVATE
  TESTS_PYTHON="${HEDDLE_DEPS}/venv/bin/python"
  TORCH_FILES="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds/torch")

heddle_add_test(frontend_test
  SOURCES DefinitionFileTest.cpp LoadModelTest.cpp
  LIBRARIES heddle_frontend)
target_compile_definitions(frontend_test PRIVATE HEDDLE_RESOURCES="${HEDDLE_RESOURCES}")
set_target_properties(frontend_test PROPERTIES ENABLE_EXPORTS ON)
