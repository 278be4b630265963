# The static libraries that go into users' programs, for a system that Debian has no packages of.
# scripts/setup unpacks their sources into SOURCES, and builds this project with a toolchain file.
# Most of their own builds would try to run programs, or compile tools that need a whole POSIX.
cmake_minimum_required(VERSION 3.25)
project(archives C)

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-ffunction-sections -fdata-sections)

# in_source(PACKAGE): sets `source` to the folder of that Debian source package.
macro(in_source package)
  file(GLOB source ${SOURCES}/${package}-*)
endmacro()

# archive(NAME PATTERN... EXCEPT REGEX): libNAME.a, of those files of `source`.
function(archive name)
  cmake_parse_arguments(arg "" "EXCEPT" "" ${ARGN})
  list(TRANSFORM arg_UNPARSED_ARGUMENTS PREPEND ${source}/)
  file(GLOB files ${arg_UNPARSED_ARGUMENTS})
  if(arg_EXCEPT)
    list(FILTER files EXCLUDE REGEX "/(${arg_EXCEPT})\\.c$")
  endif()
  add_library(${name} STATIC ${files})
  target_include_directories(${name} PRIVATE ${PROJECT_BINARY_DIR}/${name})
  install(TARGETS ${name} DESTINATION .)
endfunction()

# headers(FOLDER PATTERN...): installs those files as include/FOLDER.
function(headers folder)
  file(GLOB files ${ARGN})
  install(FILES ${files} DESTINATION include/${folder})
endfunction()

in_source(cmark-gfm)
set(HAVE_STDBOOL_H ON)
set(HAVE___BUILTIN_EXPECT ON)
set(HAVE___ATTRIBUTE__ ON)
configure_file(${source}/src/config.h.in cmark-gfm/config.h)
file(COPY /usr/include/cmark-gfm_version.h DESTINATION cmark-gfm)
file(WRITE ${PROJECT_BINARY_DIR}/cmark-gfm/cmark-gfm_export.h "#define CMARK_GFM_EXPORT\n")
file(WRITE ${PROJECT_BINARY_DIR}/cmark-gfm/cmark-gfm-extensions_export.h
  "#define CMARK_GFM_EXTENSIONS_EXPORT\n")
archive(cmark-gfm src/*.c EXCEPT main)
archive(cmark-gfm-extensions extensions/*.c)
target_include_directories(cmark-gfm-extensions PRIVATE
  ${source}/src ${PROJECT_BINARY_DIR}/cmark-gfm)
headers(cmark-gfm ${source}/src/*.h ${PROJECT_BINARY_DIR}/cmark-gfm/config.h)
headers(. ${source}/src/cmark-gfm*.h ${source}/extensions/cmark-gfm*.h
  ${PROJECT_BINARY_DIR}/cmark-gfm/cmark-gfm*.h)

# Its own build finds the system's source of random numbers, which seed its hash tables.
in_source(expat)
foreach(option BUILD_DOCS BUILD_EXAMPLES BUILD_PKGCONFIG BUILD_TESTS BUILD_TOOLS SHARED_LIBS)
  set(EXPAT_${option} OFF CACHE BOOL "")
endforeach()
# Debian's patches compare this macro with 1, and only Autoconf would give it that value.
file(READ ${source}/expat/expat_config.h.cmake config)
string(REPLACE "#cmakedefine XML_DTD\n" "#cmakedefine XML_DTD 1\n" config "${config}")
file(WRITE ${source}/expat/expat_config.h.cmake "${config}")
add_subdirectory(${source}/expat expat EXCLUDE_FROM_ALL)
set_target_properties(expat PROPERTIES EXCLUDE_FROM_ALL OFF)
install(FILES $<TARGET_FILE:expat> DESTINATION . RENAME libexpat.a)
headers(. ${source}/expat/lib/expat*.h)

in_source(gumbo-parser)
archive(gumbo src/*.c)
headers(. ${source}/src/gumbo.h ${source}/src/tag_enum.h)

in_source(zlib)
set(zlib ${source})
archive(z *.c)
target_compile_definitions(z PRIVATE HAVE_UNISTD_H)
headers(. ${source}/zlib.h ${source}/zconf.h)

in_source(minizip)
archive(minizip ioapi.c unzip.c zip.c)
target_include_directories(minizip PRIVATE ${zlib})
# The runtime gives it zip files in memory, and no passwords.
target_compile_definitions(minizip PRIVATE NOCRYPT USE_FILE32API)
headers(minizip ${source}/ioapi.h ${source}/unzip.h ${source}/zip.h)

in_source(pcre2)
configure_file(${source}/src/config.h.generic pcre2-32/config.h COPYONLY)
configure_file(${source}/src/pcre2.h.generic pcre2-32/pcre2.h COPYONLY)
configure_file(${source}/src/pcre2_chartables.c.dist pcre2-32/pcre2_chartables.c COPYONLY)
archive(pcre2-32 src/pcre2_*.c
  EXCEPT "pcre2_(dftables|fuzzsupport|jit_match|jit_misc|jit_test|printint|ucptables)")
target_sources(pcre2-32 PRIVATE ${PROJECT_BINARY_DIR}/pcre2-32/pcre2_chartables.c)
target_include_directories(pcre2-32 PRIVATE ${source}/src)
target_compile_definitions(pcre2-32 PRIVATE
  HAVE_CONFIG_H HAVE_MEMMOVE PCRE2_CODE_UNIT_WIDTH=32 PCRE2_STATIC SUPPORT_PCRE2_32 SUPPORT_UNICODE)
headers(. ${PROJECT_BINARY_DIR}/pcre2-32/pcre2.h)

in_source(utf8proc)
archive(utf8proc utf8proc.c)
target_compile_definitions(utf8proc PRIVATE UTF8PROC_STATIC)
headers(. ${source}/utf8proc.h)

in_source(libzstd)
archive(zstd lib/common/*.c lib/decompress/*.c)
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM)
headers(. ${source}/lib/zstd.h ${source}/lib/zstd_errors.h)

# These are headers alone, and so serve any system.
foreach(folder CL CLI fmt nlohmann utf8cpp)
  install(DIRECTORY /usr/include/${folder} DESTINATION include)
endforeach()
