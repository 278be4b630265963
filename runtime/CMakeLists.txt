add_subdirectory(api)

add_library(heddle_runtime STATIC
  core/Cores.cpp
  core/CpuDevice.cpp
  core/Isa.cpp
  core/Profile.cpp
  core/Runner.cpp
  core/Sequence.cpp
  core/Thread.cpp
  core/ThreadPool.cpp
  core/Workspace.cpp
  devices/CudaDevice.cpp
  devices/CudaGpu.cpp
  devices/CudaQueue.cpp
  devices/Driver.cpp
  devices/Launcher.cpp
  devices/OpenClDevice.cpp
  devices/OpenClGpu.cpp
  devices/OpenDevice.cpp
  pipeline/Alignment.cpp
  pipeline/Combination.cpp
  pipeline/LineQueue.cpp
  pipeline/MissingCapitals.cpp
  pipeline/RawMethod.cpp
  pipeline/Results.cpp
  pipeline/Scorer.cpp
  pipeline/Searcher.cpp
  pipeline/SentenceMethod.cpp
  pipeline/Session.cpp
  search/Batching.cpp
  search/BeamSearch.cpp
  search/Chooser.cpp
  search/Engine.cpp
  search/Rescorer.cpp
  search/Rules.cpp
  search/Sampling.cpp
  search/Scheduler.cpp
  search/Search.cpp
  text/Capitals.cpp
  text/Codec.cpp
  text/CodecWithAddedTokens.cpp
  text/Coverage.cpp
  text/Escapes.cpp
  text/Figures.cpp
  text/Language.cpp
  text/LineSplitter.cpp
  text/Merging.cpp
  text/Notation.cpp
  text/Placeholders.cpp
  text/Plausibility.cpp
  text/ProtectedText.cpp
  text/Quantities.cpp
  text/Regex.cpp
  text/Sentences.cpp
  text/Spans.cpp
  text/StandIns.cpp
  text/Tokenizer.cpp
  text/TokenizerTables.cpp
  text/Transcoder.cpp
  text/Typography.cpp
  text/Unicode.cpp
  text/Utf8.cpp
  training/Learner.cpp)
target_link_libraries(heddle_runtime
  PUBLIC fmt::fmt-header-only Threads::Threads
  PRIVATE heddle::Pcre2 heddle::SentencePiece heddle::Utf8proc ${CMAKE_DL_LIBS})

# `main` and what only it needs. With an object that defines heddle_compiled_program, a translator.
add_library(heddle_translator STATIC
  translator/Files.cpp
  translator/HeatMap.cpp
  translator/InputLines.cpp
  translator/Main.cpp
  translator/Options.cpp
  translator/Progress.cpp
  translator/Records.cpp
  translator/Reporter.cpp
  translator/SearchFlags.cpp
  translator/Tasks.cpp)
target_link_libraries(heddle_translator PRIVATE heddle_runtime CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(heddle_translator PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")
# heddle links the library for its flags, and has a `main` of its own.
set_source_files_properties(translator/Main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

set(libraries heddle_runtime heddle_translator)

# The cross toolchain has no zlib, and so no trainer.
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(formats)

  # The training loop and its `main`. With a heddle_compiled_program that can train, a trainer.
  add_library(heddle_trainer STATIC
    trainer/Alone.cpp
    trainer/Console.cpp
    trainer/Main.cpp
    trainer/Options.cpp
    training/Archive.cpp
    training/Batches.cpp
    training/Bleu.cpp
    training/Buckets.cpp
    training/CharacterCounts.cpp
    training/Checkpoints.cpp
    training/Chrf.cpp
    training/Comparison.cpp
    training/Corpora.cpp
    training/Curve.cpp
    training/Dataset.cpp
    training/Log.cpp
    training/ModelFolder.cpp
    training/Recipe.cpp
    training/RunState.cpp
    training/Stepper.cpp
    training/Suspicions.cpp
    training/Tensors.cpp
    training/Timetable.cpp
    training/Trainer.cpp
    training/Validator.cpp)
  target_link_libraries(heddle_trainer
    PUBLIC heddle_formats heddle_runtime
    PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
  target_compile_definitions(heddle_trainer PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")
  # Others link the library for its flags or its loop, and have a `main` or a team of their own.
  set_source_files_properties(trainer/Alone.cpp trainer/Main.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON)
  list(APPEND libraries heddle_formats heddle_trainer)

  if(MPI_C_FOUND)
    add_library(heddle_mpi OBJECT trainer/Mpi.cpp)
    target_link_libraries(heddle_mpi PUBLIC MPI::MPI_C PRIVATE fmt::fmt-header-only)
    target_compile_definitions(heddle_mpi PRIVATE MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
    list(APPEND libraries heddle_mpi)
  endif()
endif()

# These go into users' programs, which keep only what they use and run on any CPU of their family,
# whatever flags heddle itself is built with.
foreach(library ${libraries})
  target_compile_options(${library} PRIVATE -ffunction-sections -fdata-sections
    $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-march=x86-64>)
endforeach()

# Their time goes to the kernels and to SentencePiece, so they need not take long to compile.
list(REMOVE_ITEM libraries heddle_runtime)
foreach(library ${libraries})
  target_compile_options(${library} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
