#include <mpi.h>

#include <chrono>
#include <climits>
#include <kiln/error.hpp>
#include <thread>

#include "job.hpp"

namespace kiln::lbm {
namespace {

int message_length(std::size_t count) {
  if (count <= INT_MAX) return int(count);
  throw Error(ErrorCode::unsupported,
              "a layer's halo exceeds the 2 GiB of an MPI message; use smaller layers");
}

/// MPI's default error handler ends the job, so no call here needs checking.
class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);  // Drivers start threads.
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &count_);
    MPI_Comm_dup(MPI_COMM_WORLD, &failures_);
  }
  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;
  ~MpiRanks() override { MPI_Finalize(); }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int count() const override { return count_; }

  void exchange(int to, std::span<const std::byte> outgoing, int from,
                std::span<std::byte> incoming) override {
    const auto partner = [](int rank) { return rank == nobody ? MPI_PROC_NULL : rank; };
    MPI_Sendrecv(outgoing.data(), message_length(outgoing.size()), MPI_BYTE, partner(to), 0,
                 incoming.data(), message_length(incoming.size()), MPI_BYTE, partner(from), 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  void broadcast(std::span<std::byte> bytes) override {
    MPI_Bcast(bytes.data(), message_length(bytes.size()), MPI_BYTE, 0, MPI_COMM_WORLD);
  }
  void sum(std::span<double> values) override {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), message_length(values.size()), MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
  }

  /// Whether every rank calls this within two seconds.
  [[nodiscard]] bool all_fail() const {
    using namespace std::chrono_literals;
    MPI_Request barrier = MPI_REQUEST_NULL;
    MPI_Ibarrier(failures_, &barrier);
    int done = 0;
    for (auto waited = 0ms; done == 0 && waited < 2s; waited += 10ms) {
      std::this_thread::sleep_for(10ms);
      MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
    }
    return done != 0;
  }

 private:
  int rank_ = 0;
  int count_ = 1;
  MPI_Comm failures_ = MPI_COMM_NULL;
};

}  // namespace

void Job::start() {
  if (launched_ranks() <= 1) return;
  ranks_ = std::make_shared<MpiRanks>();
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_rank(host, &local_rank_);
  MPI_Comm_free(&host);
}

bool Job::must_report_failure() {
  const auto* mpi = dynamic_cast<const MpiRanks*>(ranks_.get());
  failed_alone_ = mpi != nullptr && !mpi->all_fail();
  return failed_alone_ || ranks_->is_root();
}

Job::~Job() {
  if (failed_alone_) MPI_Abort(MPI_COMM_WORLD, 1);
}

}  // namespace kiln::lbm
