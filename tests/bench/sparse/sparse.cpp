// `kiln-bench sparse`: SpMV and conjugate gradients beside cuSPARSE and cuBLAS on the same GPU, and
// reading. A device that they do not run on is compared with a plain loop on the host.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <map>
#include <thread>

#include "bench.hpp"
#include "reading.hpp"
#include "with_cusparse.hpp"

namespace kiln::bench::sparse {
namespace {

struct Task {
  const Recipe* recipe;
  ValueType type;

  [[nodiscard]] std::string row(std::string_view work, const DeviceInfo& device) const {
    return fmt::format("{} {} {} {}", work, recipe->name, to_string(type), device.selector);
  }
  [[nodiscard]] bool multiplies(const Run& run, const DeviceInfo& device) const {
    return run.wants(row("spmv", device)) && (device.fp64 || !is_double(type));
  }
  [[nodiscard]] bool solves(const Run& run, const DeviceInfo& device) const {
    return recipe->positive_definite && run.wants(row("cg", device)) && device.is_gpu();
  }
};

struct Problem {
  Problem(Task task, int scale)
      : task(task),
        matrix(task.recipe->generate(task.type, scale)),
        x(noise_vector(task.type, matrix.sizes()[1])),
        product(host_product(matrix, x)) {}

  Task task;
  Tensor matrix;
  ValueArray x;
  std::vector<double> product;
};

/// cuSPARSE on the GPU that `device` is, through whichever backend.
std::unique_ptr<Rival> find_rival(const DeviceInfo& device, const Problem& problem) {
  if (!device.is_gpu()) return nullptr;
  static const DeviceList all = list_devices();
  for (const DeviceInfo& other : all.devices) {
    if (other.backend != "cuda" || other.uuid != device.uuid) continue;
    try {
      return cusparse_rival(open_device(other.selector), problem.matrix, problem.x);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unavailable) throw;
      Run::skip(error.what());
    }
  }
  return nullptr;
}

/// Returns the speed-up.
double measure_product(Run& run, const Device& device, const Problem& problem, Rival* rival) {
  const int times = device.info().is_gpu() ? 20 : 1;
  const std::string name = problem.task.row("spmv", device.info());
  const DeviceTensor matrix(device, problem.matrix);
  const Queue queue = device.queue();
  const RawBuffer x = upload(device, problem.x);
  const RawBuffer y = device.allocate_bytes(x.size_bytes(), x.type());
  y.as<std::byte>().fill(std::byte{0xff});  // NaN, so that a row left unwritten shows.

  const auto ours = [&] {
    const Seconds time = queue.time([&] {
      for (int time = 0; time < times; ++time) matrix.multiply(queue, x, y);
    });
    return 1e3 * time.count() / times;
  };
  const auto theirs = [&] {
    if (rival != nullptr) return 1e3 * rival->multiply(times).count() / times;
    return 1e3 * seconds([&] { host_product(problem.matrix, problem.x); });
  };
  const std::string baseline = rival != nullptr ? rival->name() : "a loop on one host core";
  const Result result = run.compare({name, "ms", 0, 0, baseline, Better::lower}, ours, theirs, 5);

  require_close(download(y, problem.x.type()), problem.product, name);
  if (rival != nullptr) {
    require_close(rival->product(), problem.product, baseline + " in " + name);
    run.add({problem.task.row("preprocessing", device.info()), "ms",
             1e3 * matrix.planning_time().count(), 1e3 * rival->preprocessing_time().count(),
             baseline, Better::lower});
  }
  return result.baseline / result.kiln;
}

void measure_iteration(Run& run, const Device& device, const Problem& problem, Rival& rival) {
  const std::uint32_t iterations = run.quick ? 8 : 48;
  const std::string name = problem.task.row("cg", device.info());
  const Solver solver(device, problem.matrix);
  double residual = 0;
  const auto ours = [&] {
    const Solution solution =
        solver.solve(problem.x, {.tolerance = 0, .max_iterations = iterations});
    require(solution.iterations == iterations, name + " ended early");
    residual = solution.history.back();
    return 1e3 * solution.iteration_time.count() / iterations;
  };
  const auto theirs = [&] { return 1e3 * rival.iterate(iterations).count() / iterations; };
  run.compare({name, "ms", 0, 0, rival.name() + " and cuBLAS", Better::lower}, ours, theirs, 3);
  require(std::abs(residual / rival.residual() - 1) < 0.01, name + " ended at another residual");
}

std::vector<Task> wanted_tasks(const Run& run) {
  std::vector<Task> tasks;
  for (const Recipe& recipe : recipes()) {
    for (const ValueType type : {ValueType::f32, ValueType::f64}) {
      const Task task{&recipe, type};
      const auto is_wanted = [&](const DeviceInfo& device) {
        return task.multiplies(run, device) || task.solves(run, device);
      };
      if (std::ranges::any_of(run.devices, is_wanted)) tasks.push_back(task);
    }
  }
  return tasks;
}

/// Generating takes far longer than measuring, so it is done for several at once; never during a
/// measurement, though.
std::vector<Problem> generate(std::span<const Task> tasks, int scale) {
  std::vector<std::future<Problem>> pending;
  for (const Task task : tasks) {
    pending.push_back(std::async(std::launch::async, [=] { return Problem(task, scale); }));
  }
  std::vector<Problem> problems;
  problems.reserve(pending.size());
  for (std::future<Problem>& problem : pending) problems.push_back(problem.get());
  return problems;
}

std::size_t problems_at_once() {
  constexpr std::size_t generous_bytes = 2'000'000'000;
  const std::size_t memory = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  const std::size_t cores = std::thread::hardware_concurrency();
  return std::max<std::size_t>(std::min(cores, memory / generous_bytes), 1);
}

void add_summary(Run& run, const std::string& selector, const std::vector<double>& speedups) {
  double logarithms = 0;
  for (const double speedup : speedups) logarithms += std::log(speedup);
  run.add({"spmv geometric mean " + selector, "x", std::exp(logarithms / speedups.size()), 1,
           fmt::format("the baselines of {} rows", speedups.size()), Better::higher});
}

using Speedups = std::map<std::string, std::vector<double>>;

void measure_problem(Run& run, std::span<const Device> devices, const Problem& problem,
                     Speedups& speedups) {
  std::unique_ptr<Rival> rival;
  std::optional<std::string> rival_uuid;
  for (const Device& device : devices) {
    const DeviceInfo& info = device.info();
    if (rival_uuid != info.uuid) {
      rival.reset();
      rival = find_rival(info, problem);
      rival_uuid = info.uuid;
    }
    if (problem.task.multiplies(run, info)) {
      speedups[info.selector].push_back(measure_product(run, device, problem, rival.get()));
    }
    if (rival && problem.task.solves(run, info)) measure_iteration(run, device, problem, *rival);
  }
}

void run_sparse(Run& run) {
  measure_reading(run);
  const std::vector<Task> tasks = wanted_tasks(run);
  if (tasks.empty()) return;
  std::vector<Device> devices;
  devices.reserve(run.devices.size());
  for (const DeviceInfo& info : run.devices) devices.push_back(open_device(info.selector));

  Speedups speedups;
  for (std::span<const Task> left = tasks; !left.empty();) {
    const std::size_t count = std::min(left.size(), problems_at_once());
    for (const Problem& problem : generate(left.first(count), run.quick ? 10 : 1)) {
      measure_problem(run, devices, problem, speedups);
    }
    left = left.subspan(count);
  }
  for (const auto& [selector, values] : speedups) add_summary(run, selector, values);
}

const Registration sparse_registration("sparse", run_sparse);

}  // namespace
}  // namespace kiln::bench::sparse
