add_library(fake_program OBJECT FakeProgram.cpp)

add_executable(fake-translator FakeTranslator.cpp)
target_link_libraries(fake-translator PRIVATE fake_program heddle_translator)

add_library(fake_cuda SHARED FakeCuda.cpp)
set_target_properties(fake_cuda PROPERTIES CXX_VISIBILITY_PRESET default)

heddle_add_test(runtime_test
  SOURCES AlignmentTest.cpp CoreTest.cpp CudaTest.cpp FiguresTest.cpp GenerationTest.cpp OpenClTest.cpp
          RawTextTest.cpp SearchTest.cpp SessionTest.cpp TextTest.cpp TranslatorTest.cpp
  LIBRARIES fake_cuda fake_program heddle_runtime)
add_dependencies(runtime_test fake-translator)
target_compile_definitions(runtime_test PRIVATE
  HEDDLE_FAKE_CUDA="$<TARGET_FILE:fake_cuda>"
  HEDDLE_FAKE_TRANSLATOR="$<TARGET_FILE:fake-translator>")

heddle_add_test(api_test SOURCES ApiTest.cpp LIBRARIES fake_program heddle_api)

add_library(fake_training OBJECT FakeTraining.cpp)

add_executable(fake-trainer FakeTrainer.cpp)
target_link_libraries(fake-trainer PRIVATE fake_training heddle_trainer)

# GoogleTest comes first, so that its `main` is taken and not the trainer's.
heddle_add_test(training_test
  SOURCES TrainerTest.cpp TrainingTest.cpp
  LIBRARIES GTest::gmock_main fake_training heddle_trainer nlohmann_json::nlohmann_json)
add_dependencies(training_test fake-trainer)
target_compile_definitions(training_test PRIVATE HEDDLE_FAKE_TRAINER="$<TARGET_FILE:fake-trainer>")
