#pragma once

#include <cstdlib>
#include <kiln/lbm/ranks.hpp>
#include <memory>

namespace kiln::lbm {

/// How many processes the launcher says that it started.
inline long launched_ranks() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* count = std::getenv(variable)) return std::strtol(count, nullptr, 10);
  }
  return 1;
}

/// This process's place among those that `mpirun` started. Without `mpirun` it is alone, and MPI is
/// never initialised. There is one for the whole of `main`.
class Job {
 public:
  Job() = default;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  /// After a failure that not all ranks shared, ends them all, since the others would wait forever.
  ~Job();

  /// Throws if there are several processes and this build lacks MPI.
  void start();

  [[nodiscard]] const std::shared_ptr<Ranks>& ranks() const { return ranks_; }
  /// The rank among those on this host.
  [[nodiscard]] int local_rank() const { return local_rank_; }

  /// Call on a failure. Returns false if the root has failed too, and will do the reporting.
  bool must_report_failure();

 private:
  std::shared_ptr<Ranks> ranks_ = one_rank();
  int local_rank_ = 0;
  bool failed_alone_ = false;
};

}  // namespace kiln::lbm
