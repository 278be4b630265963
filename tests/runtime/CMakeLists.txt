add_library(fake_program OBJECT FakeProgram.cpp)
add_library(fake_training OBJECT training/FakeTraining.cpp)

add_executable(fake-translator tools/translator/FakeTranslator.cpp)
target_link_libraries(fake-translator PRIVATE fake_program heddle_runtime_tools_translator)

add_library(fake_cuda SHARED exec/FakeCuda.cpp)
set_target_properties(fake_cuda PROPERTIES CXX_VISIBILITY_PRESET default)

heddle_add_test(runtime_test
  FOLDERS runtime/exec runtime/search runtime/session runtime/text runtime/tokenizer
          runtime/tools/translator
  LIBRARIES fake_cuda fake_program fake_training heddle_runtime_session)
add_dependencies(runtime_test fake-translator)
target_compile_definitions(runtime_test PRIVATE
  HEDDLE_FAKE_CUDA="$<TARGET_FILE:fake_cuda>"
  HEDDLE_FAKE_TRANSLATOR="$<TARGET_FILE:fake-translator>")

heddle_add_test(api_test FOLDERS runtime/api LIBRARIES fake_program heddle_runtime_api)

heddle_add_test(data_test
  FOLDERS runtime/corpora runtime/support runtime/training/data
  LIBRARIES fake_training heddle_runtime_training_data nlohmann_json::nlohmann_json heddle::Zstd
            heddle::Zlib)

add_executable(heddle-rewrite documents/tools/Rewrite.cpp)
target_link_libraries(heddle-rewrite PRIVATE heddle_runtime_documents_formats
  nlohmann_json::nlohmann_json)
set_target_properties(heddle-rewrite PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_BINARIES})

add_executable(fake-trainer tools/trainer/FakeTrainer.cpp)
target_link_libraries(fake-trainer PRIVATE fake_training heddle_runtime_tools_trainer)

heddle_add_test(training_test
  FOLDERS runtime/tools/trainer runtime/training runtime/training/loop runtime/training/metrics
          runtime/training/store
  LIBRARIES fake_training heddle_runtime_tools_trainer nlohmann_json::nlohmann_json)
add_dependencies(training_test fake-trainer)
target_compile_definitions(training_test PRIVATE HEDDLE_FAKE_TRAINER="$<TARGET_FILE:fake-trainer>")
