add_subdirectory(formats)

add_library(heddle_runtime STATIC
  core/Cores.cpp
  core/CpuDevice.cpp
  core/Isa.cpp
  core/Runner.cpp
  core/Sequence.cpp
  core/ThreadPool.cpp
  devices/CudaDevice.cpp
  devices/CudaGpu.cpp
  devices/CudaQueue.cpp
  devices/Driver.cpp
  devices/Launcher.cpp
  devices/OpenClDevice.cpp
  devices/OpenClGpu.cpp
  devices/OpenDevice.cpp
  search/Batching.cpp
  search/BeamSearch.cpp
  search/Engine.cpp
  search/Scheduler.cpp
  text/LineSplitter.cpp
  text/Tokenizer.cpp
  text/Utf8.cpp)
target_link_libraries(heddle_runtime
  PUBLIC fmt::fmt-header-only Threads::Threads
  PRIVATE heddle::SentencePiece ${CMAKE_DL_LIBS})

# `main` and what only it needs. With an object that defines heddle_compiled_program, a translator.
add_library(heddle_translator STATIC
  translator/Files.cpp
  translator/LineTranslator.cpp
  translator/Main.cpp
  translator/Options.cpp)
target_link_libraries(heddle_translator PRIVATE heddle_runtime CLI11::CLI11)
target_compile_definitions(heddle_translator PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")

# Both go into every translator, which keeps only what it uses and runs on any CPU of its family,
# whatever flags heddle itself is built with.
foreach(library heddle_runtime heddle_translator)
  target_compile_options(${library} PRIVATE -ffunction-sections -fdata-sections
    $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-march=x86-64>)
endforeach()
