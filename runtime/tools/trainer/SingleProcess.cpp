// The process group of a trainer without MPI. The linker takes it only if it is not given Mpi.cpp.

#include "runtime/support/Error.h"
#include "runtime/training/loop/ProcessGroup.h"

#include <cstdlib>
#include <string_view>

namespace heddle::runtime {

std::unique_ptr<ProcessGroup> joinProcessGroup() {
  if (const char *ranks = std::getenv("OMPI_COMM_WORLD_SIZE");
      ranks != nullptr && std::string_view(ranks) != "1")
    throw Error("this trainer cannot be one of {} ranks; build one that can, with `heddle build "
                "--emit trainer --mpi`",
                ranks);
  return std::make_unique<ProcessGroup>();
}

} // namespace heddle::runtime
