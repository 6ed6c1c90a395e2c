// kiln-bench algorithms: random uint32 beside CUB on the same GPU, or else beside the standard
// library on one core. kiln-bench algorithms-shapes: other shapes beside the shipped one.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include "bench.hpp"
#include "contender.hpp"
#include "shape.hpp"

namespace kiln::bench::primitives {
namespace {

using algorithms::Shape;
using algorithms::Work;
using HostWords = std::vector<std::uint32_t>;

struct TaskInfo {
  Task task;
  std::string_view name;
  Work work;
  bool in_place;
};

constexpr auto tasks = std::to_array<TaskInfo>({
    {Task::reduce, "reduce", Work::sums, false},
    {Task::scan, "scan", Work::sums, false},
    {Task::scan_in_place, "scan in place", Work::sums, true},
    {Task::sort_keys, "sort keys", Work::keys, true},
    {Task::sort_pairs, "sort pairs", Work::pairs, true},
});

struct Answer {
  HostWords keys, values;
  double milliseconds = 0;
};

/// Random keys, whose values are their positions, and what the standard library makes of them.
class Problem {
 public:
  explicit Problem(std::size_t n) : keys(n), values(n) {
    std::ranges::generate(keys, std::mt19937(19));
    std::iota(values.begin(), values.end(), 0);
  }

  const Answer& answer(Task task) {
    Answer& answer = answers_[task];
    if (answer.keys.empty()) {
      answer.keys = keys;
      answer.milliseconds = 1e3 * seconds([&] { solve(task, answer); });
    }
    return answer;
  }

  HostWords keys, values;

 private:
  void solve(Task task, Answer& answer) const {
    if (task == Task::reduce) {
      answer.keys = {std::accumulate(keys.begin(), keys.end(), 0U)};
    } else if (task == Task::sort_keys) {
      std::sort(answer.keys.begin(), answer.keys.end());
    } else if (task == Task::sort_pairs) {
      std::vector<std::uint64_t> pairs(keys.size());
      for (const std::uint32_t i : values) pairs[i] = std::uint64_t{keys[i]} << 32 | i;
      std::sort(pairs.begin(), pairs.end());
      answer.values.assign(pairs.begin(), pairs.end());
      for (const std::uint32_t i : values) answer.keys[i] = pairs[i] >> 32;
    } else {
      std::exclusive_scan(keys.begin(), keys.end(), answer.keys.begin(), 0U);
    }
  }

  std::map<Task, Answer> answers_;
};

/// With the shipped shape, this is all that the public functions do.
Contender kiln_contender(const Device& device, const Shape& shape) {
  return {"Kiln", device, [queue = device.queue(), shape](Task task, const Arrays& arrays) {
            using namespace algorithms;
            if (task == Task::reduce) {
              algorithms::reduce(queue, arrays.keys, arrays.new_keys, Operator::sum(), shape);
            } else if (task == Task::scan || task == Task::scan_in_place) {
              scan(queue, task == Task::scan ? arrays.keys : arrays.new_keys, arrays.new_keys,
                   Operator::sum(), Scan::exclusive, shape);
            } else {
              algorithms::sort(queue, arrays.new_keys,
                               task == Task::sort_pairs ? &arrays.new_values : nullptr, shape);
            }
          }};
}

/// Checks one call, and returns a sampler of device milliseconds.
Sample checked_sampler(const Contender& contender, const TaskInfo& info, Problem& problem) {
  const Device& device = contender.device;
  const Queue queue = device.queue();
  const std::size_t n = problem.keys.size();
  const Arrays arrays{device.upload(problem.keys), device.upload(problem.values),
                      device.zeros<std::uint32_t>(n), device.zeros<std::uint32_t>(n)};
  const auto time = [=](int calls) {
    if (info.in_place) queue.copy(arrays.keys, arrays.new_keys);
    if (info.in_place) queue.copy(arrays.values, arrays.new_values);
    const auto enqueue = [&] {
      for (int call = 0; call < calls; ++call) contender.call(info.task, arrays);
    };
    return 1e3 * queue.time(enqueue).count() / calls;
  };
  time(1);
  const Answer& answer = problem.answer(info.task);
  require(arrays.new_keys.read(0, answer.keys.size()) == answer.keys &&
              arrays.new_values.read(0, answer.values.size()) == answer.values,
          fmt::format("{} by {} on {}", info.name, contender.name, device.info().selector));
  // A second sort would meet sorted keys.
  return [=] { return time(info.work == Work::sums ? 20 : 1); };
}

/// One for each size, since the host takes longer than all the devices.
Problem& problem_for(const Run& run, const DeviceInfo& info) {
  static std::map<int, Problem> problems;
  const int power = run.quick ? 14 : info.is_gpu() ? 26 : 22;
  return problems.try_emplace(power, std::size_t{1} << power).first->second;
}

Result row_for(const TaskInfo& task, const Problem& problem, const DeviceInfo& info,
               const std::string& detail, const std::string& baseline) {
  return {.name = fmt::format("{} 2^{} {}{}", task.name, std::countr_zero(problem.keys.size()),
                              info.selector, detail),
          .unit = "ms",
          .baseline_name = baseline,
          .better = Better::lower};
}

void run_algorithms(Run& run) {
  std::optional<Contender> cub;
  for (const DeviceInfo& info : run.devices) {
    try {
      const Device twin = cuda_twin(info);
      if (!cub || cub->device != twin) cub = cub_contender(twin);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unavailable) throw;
      Run::skip(fmt::format("CUB on {}: {}", info.selector, error.what()));
      cub.reset();
    }
    const Device device = open_device(info.selector);
    Problem& problem = problem_for(run, info);
    for (const TaskInfo& task : tasks) {
      const Result row = row_for(task, problem, info, "", cub ? cub->name : "std, one core, once");
      if (!run.wants(row.name)) continue;
      const Contender ours = kiln_contender(device, shape_for(device, task.work));
      const Sample on_host = [&] { return problem.answer(task.task).milliseconds; };
      run.compare(row, checked_sampler(ours, task, problem),
                  cub ? checked_sampler(*cub, task, problem) : on_host);
    }
  }
}

/// Every pair of a group and a tile near the shipped ones, then the look-back's own settings.
std::vector<Shape> shapes_near(const Shape& shipped, Task task, const DeviceInfo& info) {
  std::vector<Shape> shapes;
  for (const std::size_t halves : {1, 2, 3, 4}) {
    for (const std::size_t quarters : {2, 3, 4, 5, 6}) {
      Shape shape = shipped;
      shape.group = shipped.group * halves / 2;
      shape.rows = shipped.rows * quarters / 4;
      const bool fits = shipped.group == 1 ? halves == 2 : shape.group <= info.max_group_size;
      if (fits) shapes.push_back(shape);
    }
  }
  if (task != Task::scan) return shapes;
  for (const std::size_t window : {32, 64, 128}) shapes.emplace_back(shipped).window = window;
  for (const std::size_t patience : {16, 2048}) shapes.emplace_back(shipped).patience = patience;
  return shapes;
}

void run_shapes(Run& run) {
  for (const DeviceInfo& info : run.devices) {
    const Device device = open_device(info.selector);
    Problem& problem = problem_for(run, info);
    for (const TaskInfo& task : tasks) {
      if (task.task == Task::scan_in_place) continue;
      const Shape shipped = shape_for(device, task.work);
      Sample baseline;
      for (const Shape& shape : shapes_near(shipped, task.task, info)) {
        const std::string detail =
            fmt::format(" group {} rows {} window {} patience {}", shape.group, shape.rows,
                        shape.window, shape.patience);
        const Result row = row_for(task, problem, info, detail, "the shipped shape");
        if (!run.wants(row.name)) continue;
        if (!baseline) baseline = checked_sampler(kiln_contender(device, shipped), task, problem);
        try {
          const Sample other = checked_sampler(kiln_contender(device, shape), task, problem);
          run.compare(row, other, baseline, 3);
        } catch (const Error& error) {  // A driver may refuse a group that is large for its kernel.
          Run::skip(row.name + ": " + error.what());
        }
      }
    }
  }
}

const Registration algorithms_benchmark("algorithms", run_algorithms);
const Registration shapes_benchmark("algorithms-shapes", run_shapes);

}  // namespace
}  // namespace kiln::bench::primitives
