# heddle_instrument(TARGET): compiles it to report coverage, under the sanitizers.
function(heddle_instrument fuzzer)
  set(flags -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  # One file compiles much faster than many, and in CI compiling is most of the cost.
  target_compile_options(${fuzzer} PRIVATE ${flags} -O1 -UNDEBUG)
  target_compile_definitions(${fuzzer} PRIVATE _GLIBCXX_ASSERTIONS)
  target_link_options(${fuzzer} PRIVATE ${flags})
  target_link_libraries(${fuzzer} PRIVATE
    fmt::fmt heddle::Pcre2 heddle::Utf8proc nlohmann_json::nlohmann_json)
  set_target_properties(${fuzzer} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                             EXPORT_COMPILE_COMMANDS OFF)
endfunction()

# heddle_add_fuzzer(NAME SOURCE...): the libFuzzer program fuzz-NAME, and a test that runs it briefly
# from seeds/NAME. The sources include those under test, which must be compiled to report coverage.
function(heddle_add_fuzzer name)
  set(fuzzer fuzz-${name})
  add_executable(${fuzzer} ${ARGN})
  heddle_instrument(${fuzzer})
  target_link_libraries(${fuzzer} PRIVATE fuzzed_unicode)

  # What it finds goes into the first folder.
  set(corpus ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
  file(MAKE_DIRECTORY ${corpus})
  add_test(NAME ${fuzzer} COMMAND ${fuzzer} -seed=1 -print_funcs=0 -max_total_time=2
                                  -max_len=${longest_input}
                                  ${corpus} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
endfunction()

set(longest_input 256)
set(runtime ${PROJECT_SOURCE_DIR}/runtime)
set(unicode Language.cpp Regex.cpp Transcoder.cpp Unicode.cpp Utf8.cpp)
set(files posix/AtomicFile.cpp posix/MappedFile.cpp Safetensors.cpp)
list(TRANSFORM unicode PREPEND ${runtime}/support/)
list(TRANSFORM files PREPEND ${runtime}/support/)

# What several fuzzers need is compiled once.
add_library(fuzzed_unicode STATIC ${unicode})
heddle_instrument(fuzzed_unicode)
file(GLOB_RECURSE documents CONFIGURE_DEPENDS ${runtime}/documents/*.cpp)
add_library(fuzzed_documents STATIC ${documents})
heddle_instrument(fuzzed_documents)
target_compile_options(fuzzed_documents PRIVATE -O0) # With -O1 it would compile for minutes.
target_link_libraries(fuzzed_documents PUBLIC fuzzed_unicode heddle::CmarkExtensions heddle::Cmark
  heddle::Expat heddle::Gumbo heddle::Minizip heddle::Zlib)

file(GLOB text CONFIGURE_DEPENDS ${runtime}/text/*.cpp ${runtime}/session/Sentence*.cpp)
heddle_add_fuzzer(text TextFuzzer.cpp ${text} ${runtime}/support/Sequence.cpp
  ${runtime}/session/Alignment.cpp ${runtime}/session/FrameTokens.cpp
  ${runtime}/session/MissingCapitals.cpp ${runtime}/session/Results.cpp
  ${runtime}/tokenizer/Tokenizer.cpp)
# It has a codec of its own. This drops the code that would make a real one.
target_compile_options(fuzz-text PRIVATE -ffunction-sections)
target_link_options(fuzz-text PRIVATE -Wl,--gc-sections)

heddle_add_fuzzer(safetensors SafetensorsFuzzer.cpp ${files})

set(readers Catalogues Corpus FileReader Names TableRows Tables Tmx)
list(TRANSFORM readers REPLACE ".+" "${runtime}/corpora/\\0.cpp")
heddle_add_fuzzer(corpus CorpusFuzzer.cpp ${readers} ${runtime}/support/Files.cpp
  ${runtime}/text/LineSplitter.cpp)
target_link_libraries(fuzz-corpus PRIVATE fuzzed_documents heddle::Zstd)

set(longest_input 4096) # Room for a Word file.
heddle_add_fuzzer(documents DocumentFuzzer.cpp ${runtime}/session/PhraseSegment.cpp)
target_link_libraries(fuzz-documents PRIVATE fuzzed_documents)

set(longest_input 2048) # Room for a zip archive.
set(checkpoint ${PROJECT_SOURCE_DIR}/frontend/checkpoint)
heddle_add_fuzzer(torch TorchFuzzer.cpp ${files}
  ${checkpoint}/Pickle.cpp ${checkpoint}/TorchFile.cpp ${checkpoint}/Zip.cpp)
