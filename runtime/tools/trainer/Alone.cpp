// The team of a trainer without MPI. The linker takes this only if it has not been given Mpi.cpp.

#include "runtime/support/Error.h"
#include "runtime/training/loop/Team.h"

#include <cstdlib>
#include <string_view>

namespace heddle::runtime {

std::unique_ptr<Team> joinTeam() {
  if (const char *ranks = std::getenv("OMPI_COMM_WORLD_SIZE");
      ranks != nullptr && std::string_view(ranks) != "1")
    throw Error("this trainer cannot be one of {} ranks; build one that can, with `heddle build "
                "--emit trainer --mpi`",
                ranks);
  return std::make_unique<Team>();
}

} // namespace heddle::runtime
