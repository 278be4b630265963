# A project that compiles a model of its own and links it. Copy this folder anywhere, and then:
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=/where/heddle/is/installed
#   cmake --build build
#   build/search 17 4 56

cmake_minimum_required(VERSION 3.20)
project(search LANGUAGES C CXX)

find_package(heddle 0.1 REQUIRED)

# A trained model takes WEIGHTS in place of SEED, and one for other machines leaves TARGET out.
heddle_add_model(tiny MODEL tiny.cpp SEED 1 SET width=32 TARGET native)

add_executable(search search.c)
target_link_libraries(search PRIVATE tiny)
