// kiln-bench blas: the BLAS sample beside cuBLAS on the same GPU, and CLBlast on the same OpenCL
// device. Times are the device's own, and include any padding and the sum of slices.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <future>

#include "bench.hpp"
#include "workload.hpp"

namespace kiln::bench::blas {
namespace {

/// Every side is divided by `shrink`.
std::vector<Workload> single_workloads(std::int64_t shrink) {
  const std::int64_t side = 16384 / shrink;
  const std::int64_t order = 4096 / shrink;
  return {{Routine::axpy, side * side, 1, 1},
          {Routine::dot, 1, 1, side * side},
          {Routine::gemv, side, 1, side},
          {Routine::gemv, side, 1, side, true},
          {Routine::gemm, order, order, order},
          {Routine::gemm, order, order, order, false, true},
          {Routine::gemm, order, order, order, true, false},
          {Routine::gemm, order, order, order, true, true}};
}

/// Too few tiles, padding on every side, a short k, and nothing but k.
std::vector<Workload> awkward_workloads(std::int64_t shrink) {
  const auto gemm = [&](std::int64_t m, std::int64_t n, std::int64_t k, std::int64_t extra = 0) {
    return Workload{Routine::gemm, m / shrink + extra, n / shrink + extra, k / shrink + extra};
  };
  return {gemm(1024, 1024, 1024), gemm(4096, 4096, 4096, 1), gemm(8192, 8192, 256),
          gemm(256, 256, 16384)};
}

/// Checks one call, and returns a sampler of enough calls to hide the cost of timing them.
Sample sampler(const Contender& contender, const Workload& workload) {
  constexpr double shortest_sample = 4e-3;
  const Operands operands = make_operands(contender.queue.device(), workload);
  const auto time = [=](int calls) {
    const auto enqueue = [&] {
      for (int call = 0; call < calls; ++call) contender.call(workload, operands);
    };
    return contender.queue.time(enqueue).count() / calls;
  };
  time(1);
  require(is_right(workload, operands),
          fmt::format("{} by {} on {}", workload.name(), contender.name,
                      contender.queue.device().info().selector));
  const int calls = static_cast<int>(std::clamp(std::ceil(shortest_sample / time(1)), 1.0, 64.0));
  return [=] { return workload.work() / time(calls); };
}

class Match {
 public:
  Match(Run& run, Contender ours, Contender peer)
      : run_(run), ours_(std::move(ours)), peer_(std::move(peer)) {}

  void play() const {
    const DeviceInfo info = ours_.queue.device().info();
    const std::int64_t shrink = run_.quick ? 32 : info.is_gpu() ? 1 : 4;
    std::vector<Workload> single = single_workloads(shrink);
    if (peer_.name == "cuBLAS" && info.fp64) {
      single.push_back(
          {Routine::gemm, 4096 / shrink, 4096 / shrink, 4096 / shrink, false, false, true});
    }
    const std::vector<Workload> awkward = awkward_workloads(shrink);

    if (info.is_gpu()) build_at_once({single, awkward});
    for (const Workload& workload : single) measure(workload);
    measure_mean(awkward);
  }

 private:
  [[nodiscard]] Result row(const std::string& what, const std::string& unit) const {
    return {
        .name = fmt::format("{} {} vs {}", what, ours_.queue.device().info().selector, peer_.name),
        .unit = unit,
        .baseline_name = peer_.name,
        .better = Better::higher};
  }

  /// Compiling GEMM's kernels one after another would take most of the run.
  void build_at_once(std::initializer_list<std::vector<Workload>> lists) const {
    const auto call = [&](const Workload& workload) {
      ours_.call(workload, make_operands(ours_.queue.device(), workload));
    };
    std::vector<std::future<void>> calls;
    for (const std::vector<Workload>& workloads : lists) {
      for (const Workload& workload : workloads) {
        if (workload.routine != Routine::gemm || !run_.wants(row(workload.name(), "").name))
          continue;
        calls.push_back(std::async(std::launch::async, call, workload));
      }
    }
    for (std::future<void>& one : calls) one.get();
    ours_.queue.finish();
  }

  std::optional<Result> measure(const Workload& workload, bool needed = false) const {
    const Result empty = row(workload.name(), workload.unit());
    if (!needed && !run_.wants(empty.name)) return std::nullopt;
    return run_.compare(empty, sampler(ours_, workload), sampler(peer_, workload),
                        run_.quick ? 1 : 9);
  }

  void measure_mean(const std::vector<Workload>& workloads) const {
    Result mean = row("sgemm geometric mean", workloads.front().unit());
    const bool wanted = run_.wants(mean.name);
    const double power = 1.0 / static_cast<double>(workloads.size());
    mean.kiln = mean.baseline = 1;
    for (const Workload& workload : workloads) {
      const std::optional<Result> result = measure(workload, wanted);
      if (!result) continue;
      mean.kiln *= std::pow(result->kiln, power);
      mean.baseline *= std::pow(result->baseline, power);
    }
    if (wanted) run_.add(mean);
  }

  Run& run_;
  Contender ours_;
  Contender peer_;
};

void run_blas(Run& run) {
  for (const DeviceInfo& info : run.devices) {
    const Device device = open_device(info.selector);
    const auto play = [&](std::string_view name, const std::function<Contender()>& open_peer) {
      std::optional<Contender> peer;
      try {
        peer = open_peer();
      } catch (const Error& error) {
        if (error.code() != ErrorCode::unavailable) throw;
        return Run::skip(fmt::format("{} on {}: {}", name, info.selector, error.what()));
      }
      Match(run, kiln_contender(device), *std::move(peer)).play();
    };
    play("cuBLAS", [&] { return cublas_contender(cuda_twin(info)); });
    if (info.backend == "opencl") play("CLBlast", [&] { return clblast_contender(device); });
  }
}

const Registration registration("blas", run_blas);

}  // namespace
}  // namespace kiln::bench::blas
