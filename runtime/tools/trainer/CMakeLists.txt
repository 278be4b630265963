# With a heddle_compiled_program that can train, a trainer.
heddle_folder(
  EXCLUDE Mpi.cpp
  USES runtime/tools runtime/training/loop
  PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(${target} PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")
# Others link the library for its flags, and have a `main` or a process group of their own.
set_source_files_properties(Main.cpp SingleProcess.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(MPI_C_FOUND)
  add_library(heddle_mpi OBJECT Mpi.cpp)
  target_link_libraries(heddle_mpi PUBLIC MPI::MPI_C PRIVATE fmt::fmt-header-only)
  target_compile_definitions(heddle_mpi PRIVATE MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
endif()
