#include <kiln/error.hpp>

#include "job.hpp"

namespace kiln::lbm {

void Job::start() {
  if (launched_ranks() <= 1) return;
  throw Error(ErrorCode::unsupported,
              "this kiln-lbm was built without MPI, so each process would repeat the whole run; "
              "install Open MPI and build again, or leave out mpirun");
}

bool Job::must_report_failure() { return true; }

Job::~Job() = default;

}  // namespace kiln::lbm
