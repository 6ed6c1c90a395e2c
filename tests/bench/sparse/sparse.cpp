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
    const auto wants = [&](const char* work) { return run.wants(row(work, device)); };
    return std::ranges::any_of(std::array{"spmv", "planning", "preprocessing", "choice"}, wants) &&
           (device.fp64 || !is_double(type));
  }
  [[nodiscard]] bool compares_choices(const Run& run, const DeviceInfo& device) const {
    return !recipe->regular && run.wants(row("choice", device)) &&
           (device.is_gpu() || run.only.starts_with("choice"));
  }
  [[nodiscard]] bool solves(const Run& run, const DeviceInfo& device) const {
    return recipe->regular && run.wants(row("cg", device)) && device.is_gpu();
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

CsrArrays upload_csr(const Device& device, const Tensor& matrix) {
  const Level& entries = matrix.levels()[1];
  return {matrix.sizes()[0], matrix.sizes()[1],
          device.upload(entries.pointers().as<std::uint32_t>()),
          device.upload(entries.indices().as<std::uint32_t>()), upload(device, matrix.values())};
}

/// A planned matrix with its operand and result.
class Product {
 public:
  Product(const Device& device, const Problem& problem, const CsrArrays& arrays,
          const ProductOptions& options = {})
      : problem_(problem),
        queue_(device.queue()),
        matrix_(device, arrays, options),
        x_(upload(device, problem.x)),
        y_(device.allocate_bytes(x_.size_bytes(), x_.type())) {
    y_.as<std::byte>().fill(std::byte{0xff});  // NaN, so that a row left unwritten shows.
  }

  static int times(const DeviceInfo& device) { return device.is_gpu() ? 20 : 1; }

  /// The milliseconds of one product.
  double operator()() const {
    const int count = times(queue_.device().info());
    const Seconds time = queue_.time([&] {
      for (int time = 0; time < count; ++time) matrix_.multiply(queue_, x_, y_);
    });
    return 1e3 * time.count() / count;
  }

  void check(const std::string& name) const {
    require_close(download(y_, problem_.x.type()), problem_.product, name);
  }

 private:
  const Problem& problem_;
  Queue queue_;
  DeviceTensor matrix_;
  RawBuffer x_;
  RawBuffer y_;
};

/// The milliseconds of planning, with its checks and with no help from the pool. Beside a rival it
/// also reports the whole constructor, which has to look its programs up too.
double measure_planning(Run& run, const Device& device, const Task& task, const CsrArrays& arrays,
                        Rival* rival) {
  std::vector<double> plannings;
  const auto ours = [&] {
    device.trim_pool();
    std::optional<DeviceTensor> matrix;
    const double whole = seconds([&] { matrix.emplace(device, arrays); });
    plannings.push_back(1e3 * matrix.value().planning_time().count());
    return 1e3 * whole;
  };
  if (rival == nullptr) {
    for (int round = 0; round < 3; ++round) ours();
  } else {
    const auto theirs = [&] { return 1e3 * rival->preprocess().count(); };
    const std::string name = task.row("preprocessing", device.info());
    run.compare({name, "ms", 0, 0, rival->name(), Better::lower}, ours, theirs, 5);
  }
  return median(plannings);
}

/// Other ways to multiply an irregular matrix, each beside the default.
void measure_choices(Run& run, const Device& device, const Problem& problem,
                     const CsrArrays& arrays, const Product& usual) {
  const auto choices = std::to_array<std::pair<const char*, ProductOptions>>({
      {"plain", {.scattered = ScatteredReads::plain}},
      {"aligned", {.scattered = ScatteredReads::aligned}},
      {"128x4", {.tile = TileShape{128, 4, 1}}},
      {"256x4", {.tile = TileShape{256, 4, 1}}},
      {"256x8", {.tile = TileShape{256, 8, 2}}},
  });
  for (const auto& [choice, options] : choices) {
    const std::string name = problem.task.row("choice", device.info()) + " " + choice;
    const Product other(device, problem, arrays, options);
    run.compare({name, "ms", 0, 0, "the default", Better::lower}, other, usual, 5);
    other.check(name);
  }
}

/// What the summary needs of one matrix on one device.
struct Measured {
  Task task;
  double speedup;
  Result planning;
};

Measured measure_product(Run& run, const Device& device, const Problem& problem, Rival* rival) {
  const DeviceInfo& info = device.info();
  const Task& task = problem.task;
  const std::string name = task.row("spmv", info);
  const CsrArrays arrays = upload_csr(device, problem.matrix);
  const Product ours(device, problem, arrays);
  const auto theirs = [&] {
    const int times = Product::times(info);
    if (rival != nullptr) return 1e3 * rival->multiply(times).count() / times;
    return 1e3 * seconds([&] { host_product(problem.matrix, problem.x); });
  };
  const std::string baseline = rival != nullptr ? rival->name() : "a loop on one host core";
  const Result product = run.compare({name, "ms", 0, 0, baseline, Better::lower}, ours, theirs, 5);
  ours.check(name);
  if (rival != nullptr) require_close(rival->product(), problem.product, baseline + " in " + name);

  const Result planning{task.row("planning", info),
                        "products",
                        measure_planning(run, device, task, arrays, rival) / product.kiln,
                        info.backend == "cuda" ? 20.0 : 30.0,
                        "the target",
                        Better::lower};
  run.add(planning);
  if (task.compares_choices(run, info)) measure_choices(run, device, problem, arrays, ours);
  return {task, product.baseline / product.kiln, planning};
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

/// `kind` is empty, or a word and a space.
void add_summary(Run& run, const std::string& selector, std::string_view kind,
                 std::span<const Measured> rows) {
  if (rows.empty()) return;
  double logarithms = 0;
  for (const Measured& row : rows) logarithms += std::log(row.speedup);
  run.add({fmt::format("spmv {}geometric mean {}", kind, selector), "x",
           std::exp(logarithms / rows.size()), 1,
           fmt::format("the baselines of {} rows", rows.size()), Better::higher});
  if (kind.empty()) return;

  const auto label = [](const Task& task) {
    return fmt::format("{} {}", task.recipe->name, to_string(task.type));
  };
  const Measured& slowest = *std::ranges::min_element(rows, {}, &Measured::speedup);
  run.add({fmt::format("spmv {}worst {}", kind, selector), "x", slowest.speedup, 1,
           "the baseline of " + label(slowest.task), Better::higher});
  const Measured& costliest =
      *std::ranges::max_element(rows, {}, [](const Measured& row) { return row.planning.kiln; });
  Result planning = costliest.planning;
  planning.name = fmt::format("planning {}worst {}", kind, selector);
  planning.baseline_name += ", for " + label(costliest.task);
  run.add(planning);
}

/// By the device's selector.
using Measurements = std::map<std::string, std::vector<Measured>>;

void measure_problem(Run& run, std::span<const Device> devices, const Problem& problem,
                     Measurements& rows) {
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
      rows[info.selector].push_back(measure_product(run, device, problem, rival.get()));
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

  Measurements rows;
  for (std::span<const Task> left = tasks; !left.empty();) {
    const std::size_t count = std::min(left.size(), problems_at_once());
    for (const Problem& problem : generate(left.first(count), run.quick ? 10 : 1)) {
      measure_problem(run, devices, problem, rows);
    }
    left = left.subspan(count);
  }
  for (auto& [selector, all] : rows) {
    const auto irregular =
        std::ranges::partition(all, [](const Measured& each) { return each.task.recipe->regular; });
    add_summary(run, selector, "regular ", {all.begin(), irregular.begin()});
    add_summary(run, selector, "irregular ", {irregular.begin(), irregular.end()});
    add_summary(run, selector, "", all);
  }
}

const Registration sparse_registration("sparse", run_sparse);

}  // namespace
}  // namespace kiln::bench::sparse
