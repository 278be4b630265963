# Finds what scripts/setup installs.

if(DEFINED ENV{HEDDLE_DEPS})
  set(default_deps $ENV{HEDDLE_DEPS})
elseif(DEFINED ENV{XDG_CACHE_HOME})
  set(default_deps $ENV{XDG_CACHE_HOME}/heddle)
else()
  set(default_deps $ENV{HOME}/.cache/heddle)
endif()
set(HEDDLE_DEPS ${default_deps} CACHE PATH "Where scripts/setup put Halide and SentencePiece")

# Halide's own package needs a newer CMake than Debian 12 has.
function(heddle_import name kind folder library)
  if(NOT EXISTS ${HEDDLE_DEPS}/${folder}/${library})
    message(FATAL_ERROR "${name} is not in ${HEDDLE_DEPS}/${folder}. Run scripts/setup.")
  endif()
  add_library(heddle::${name} ${kind} IMPORTED)
  set_target_properties(heddle::${name} PROPERTIES
    IMPORTED_LOCATION ${HEDDLE_DEPS}/${folder}/${library}
    INTERFACE_INCLUDE_DIRECTORIES ${HEDDLE_DEPS}/${folder}/include)
endfunction()
heddle_import(Halide SHARED halide-21.0.0 lib64/libHalide.so)

# heddle_find_archive(NAME FILE): heddle::NAME, one of Debian's static libraries for the target.
# These go into users' programs, and `heddle_archives` lists their files.
function(heddle_find_archive name file)
  if(CMAKE_CROSSCOMPILING)
    set(where PATHS ${HEDDLE_DEPS}/archives-2-${HEDDLE_CROSS} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  endif()
  find_library(HEDDLE_${name} ${file} ${where} REQUIRED)
  add_library(heddle::${name} STATIC IMPORTED)
  set_target_properties(heddle::${name} PROPERTIES IMPORTED_LOCATION ${HEDDLE_${name}})
  set(heddle_archives ${heddle_archives} ${HEDDLE_${name}} PARENT_SCOPE)
endfunction()
heddle_find_archive(Cmark libcmark-gfm.a)
heddle_find_archive(CmarkExtensions libcmark-gfm-extensions.a)
heddle_find_archive(Expat libexpat.a)
heddle_find_archive(Gumbo libgumbo.a)
heddle_find_archive(Minizip libminizip.a)
heddle_find_archive(Pcre2 libpcre2-32.a)
heddle_find_archive(Utf8proc libutf8proc.a)
heddle_find_archive(Zlib libz.a)
heddle_find_archive(Zstd libzstd.a)

if(CMAKE_CROSSCOMPILING)
  heddle_import(SentencePiece STATIC sentencepiece-0.2.1-${HEDDLE_CROSS} lib/libsentencepiece.a)
  # These are headers alone, whose packages would put /usr/include before the target's own headers.
  foreach(library CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json)
    add_library(${library} INTERFACE IMPORTED)
  endforeach()
  target_compile_definitions(fmt::fmt-header-only INTERFACE FMT_HEADER_ONLY=1)
  include_directories(SYSTEM ${HEDDLE_DEPS}/archives-2-${HEDDLE_CROSS}/include)
else()
  heddle_import(SentencePiece STATIC sentencepiece-0.2.1 lib/libsentencepiece.a)
  heddle_import(SentencePieceTrainer STATIC sentencepiece-0.2.1 lib/libsentencepiece_train.a)
  target_link_libraries(heddle::SentencePieceTrainer INTERFACE heddle::SentencePiece)
  find_package(CLI11 REQUIRED)
  find_package(CURL REQUIRED)
  find_package(fmt REQUIRED)
  find_package(nlohmann_json REQUIRED)
  find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
  find_package(ZLIB REQUIRED)
  # Without it, only `--mpi` is missing.
  find_package(MPI COMPONENTS C)

  find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
  add_library(heddle::MLIR INTERFACE IMPORTED)
  target_include_directories(heddle::MLIR INTERFACE ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
  target_link_libraries(heddle::MLIR INTERFACE MLIR LLVM)
endif()

find_package(Threads REQUIRED)
