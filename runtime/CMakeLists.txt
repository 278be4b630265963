add_subdirectory(api)
add_subdirectory(formats)

add_library(heddle_runtime STATIC
  core/Cores.cpp
  core/CpuDevice.cpp
  core/Isa.cpp
  core/Runner.cpp
  core/Sequence.cpp
  core/Thread.cpp
  core/ThreadPool.cpp
  devices/CudaDevice.cpp
  devices/CudaGpu.cpp
  devices/CudaQueue.cpp
  devices/Driver.cpp
  devices/Launcher.cpp
  devices/OpenClDevice.cpp
  devices/OpenClGpu.cpp
  devices/OpenDevice.cpp
  pipeline/Combination.cpp
  pipeline/LineQueue.cpp
  pipeline/RawMethod.cpp
  pipeline/Results.cpp
  pipeline/Scorer.cpp
  pipeline/Searcher.cpp
  pipeline/SentenceMethod.cpp
  pipeline/Session.cpp
  search/Batching.cpp
  search/BeamSearch.cpp
  search/Engine.cpp
  search/Scheduler.cpp
  search/Search.cpp
  text/Capitals.cpp
  text/Coverage.cpp
  text/Language.cpp
  text/LineSplitter.cpp
  text/Patterns.cpp
  text/Plausibility.cpp
  text/ProtectedText.cpp
  text/Sentences.cpp
  text/StandIns.cpp
  text/Tokenizer.cpp
  text/Transcoder.cpp
  text/Unicode.cpp
  text/Utf8.cpp)
target_link_libraries(heddle_runtime
  PUBLIC fmt::fmt-header-only Threads::Threads
  PRIVATE heddle::SentencePiece ${CMAKE_DL_LIBS})

# `main` and what only it needs. With an object that defines heddle_compiled_program, a translator.
add_library(heddle_translator STATIC
  translator/Files.cpp
  translator/InputLines.cpp
  translator/Main.cpp
  translator/Options.cpp
  translator/Progress.cpp
  translator/Records.cpp
  translator/Reporter.cpp
  translator/Tasks.cpp)
target_link_libraries(heddle_translator PRIVATE heddle_runtime CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(heddle_translator PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")

# Both go into every translator, which keeps only what it uses and runs on any CPU of its family,
# whatever flags heddle itself is built with.
foreach(library heddle_runtime heddle_translator)
  target_compile_options(${library} PRIVATE -ffunction-sections -fdata-sections
    $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-march=x86-64>)
endforeach()
