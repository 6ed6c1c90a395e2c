// kiln-bench launch: what Kiln adds to launches, replays, transfers and allocations. Each side
// waits for its work inside the time measured, so a row counts the host and the device together.
#include "launch.hpp"

#include "heap_count.hpp"

#include <fmt/format.h>

#include <kiln/bench/launch/embedded.hpp>

namespace kiln::bench::launch {
namespace {

/// The kernel `tick` on Kiln's side, with its counters.
class Ticker {
 public:
  Ticker(const Device& device, const std::string& file)
      : queue_(device.queue()),
        kernel_(device.build(Source::string(embedded_file(file), file)).kernel(std::size_t{0})),
        counters_(device.zeros<std::uint32_t>(raw::tick_items)) {}

  void enqueue(const Queue& queue, int launches) const {
    for (; launches > 0; --launches) {
      queue.launch(kernel_, Range(raw::tick_items).group(raw::tick_items), counters_, 1U);
    }
  }
  void launch(int times) const {
    enqueue(queue_, times);
    queue_.finish();
  }
  [[nodiscard]] std::uint32_t counter() const { return counters_.read(0, 1)[0]; }
  [[nodiscard]] const Kernel& kernel() const { return kernel_; }

 private:
  Queue queue_;
  Kernel kernel_;
  Buffer<std::uint32_t> counters_;
};

int launch_count(const Sides& sides) {
  return sides.run.quick ? 100 : sides.kiln.info().is_gpu() ? 4000 : 1000;
}

void measure_launches(const Sides& sides, const std::string& work, const Ticker& ticker) {
  if (!sides.run.wants(sides.row(work))) return;
  const int count = launch_count(sides);
  sides.run.compare({sides.row(work), "us", 0, 0, sides.api_name(), Better::lower},
                    per_launch(ticker, count, [&] { ticker.launch(count); }),
                    per_launch(sides.raw, count, [&] { sides.raw.launch(count); }), tick_rounds);
}

void count_heap_allocations(const Sides& sides, const Ticker& ticker) {
  const std::string name = sides.row("launch heap allocations");
  if (!sides.run.wants(name)) return;
  const int count = launch_count(sides);
  const auto allocations_in = [](const auto& work) {
    const std::uint64_t before = heap_allocations();
    work();
    return static_cast<double>(heap_allocations() - before);
  };
  require(allocations_in([&] { static_cast<void>(sides.kiln.create_queue()); }) > 0,
          "Kiln's allocations are not being counted");
  ticker.launch(count);
  sides.run.add({name, "a launch", allocations_in([&] { ticker.launch(count); }) / count,
                 allocations_in([&] { sides.raw.launch(count); }) / count, sides.api_name(),
                 Better::lower});
}

/// Replays a recording of `length` launches. An API with no reusable form launches them again.
void measure_replays(const Sides& sides, const std::string& work, const Ticker& ticker,
                     int length) {
  if (!sides.run.wants(sides.row(work))) return;
  const int count = launch_count(sides);
  const Queue queue = sides.kiln.queue();
  const Recording recording =
      sides.kiln.record([&](const Queue& into) { ticker.enqueue(into, length); });
  const bool native = sides.raw.record(length);
  const auto replay_with_kiln = [&] {
    queue.replay(recording, count / length);
    queue.finish();
  };
  const auto replay_raw = [&] {
    native ? sides.raw.replay(count / length) : sides.raw.launch(count);
  };
  const std::string form = sides.kiln.info().backend == "cuda" ? " graph" : " command buffer";
  sides.run.compare({sides.row(work), "us", 0, 0, sides.api_name() + (native ? form : " launches"),
                     Better::lower},
                    per_launch(ticker, count, replay_with_kiln),
                    per_launch(sides.raw, count, replay_raw), tick_rounds);
}

/// Changes a value before each replay of 100 launches, against replaying them as they are. Every
/// other replay adds 2 in the changed launches and the rest 0, so both sides count alike.
void measure_changes(const Sides& sides, const std::string& work, const Ticker& ticker,
                     const std::function<void(const Recording&, std::uint32_t)>& change) {
  if (!sides.run.wants(sides.row(work))) return;
  constexpr int length = 100;
  const int replays = 2 * launch_count(sides) / length;
  const Queue queue = sides.kiln.queue();
  const auto launches = [&](const Queue& into) { ticker.enqueue(into, length); };
  const Recording changing = sides.kiln.record(launches);
  const Recording plain = sides.kiln.record(launches);
  const auto replay = [&](bool changes) {
    return per_launch(ticker, replays * length, [&, changes] {
      for (int time = 0; time < replays; ++time) {
        if (changes) change(changing, time % 2 * 2);
        queue.replay(changes ? changing : plain);
      }
      queue.finish();
    });
  };
  sides.run.compare({sides.row(work), "us", 0, 0, "a plain replay", Better::lower}, replay(true),
                    replay(false), tick_rounds);
}

void measure_kernels(const Sides& sides) {
  const std::string& backend = sides.kiln.info().backend;
  const Ticker portable(sides.kiln, "tick.cl");
  if (backend == "opencl") {
    sides.raw.load_tick(std::string(embedded_file("tick.cl")));
  } else {
    // The raw API runs the leaner kernel, in the API's own language, for every row.
    const Ticker native(sides.kiln, backend == "cuda" ? "tick.cu" : "tick.comp");
    sides.raw.load_tick(native.kernel().code());
    measure_launches(sides, backend == "cuda" ? "launch CUDA C++" : "launch GLSL", native);
  }
  measure_launches(sides, "launch", portable);
  if (backend == "cuda") count_heap_allocations(sides, portable);
  measure_replays(sides, "replay", portable, 100);
  measure_replays(sides, "replay of two", portable, 2);
  measure_changes(sides, "changed replay", portable,
                  [](const Recording& ticks, std::uint32_t add) { ticks.set(50, "add", add); });
  measure_changes(sides, "changed replay, every launch", portable,
                  [](const Recording& ticks, std::uint32_t add) { ticks.set("add", add); });
}

void run_launch(Run& run) {
  for (const DeviceInfo& info : run.devices) {
    const Device device = open_device(info.selector);
    const std::unique_ptr<raw::Device> raw = raw::open(info);
    if (!raw) {
      Run::skip(fmt::format("{}: there is no raw baseline for this backend", info.selector));
      continue;
    }
    measure_kernels({run, device, *raw});
    measure_memory({run, device, *raw});
  }
#ifdef KILN_BENCH_PLATFORM
  measure_platform(run);
#endif
}

const Registration launch_benchmark("launch", run_launch);

}  // namespace

std::string Sides::api_name() const {
  const std::string& backend = kiln.info().backend;
  return backend == "cuda" ? "raw CUDA" : backend == "opencl" ? "raw OpenCL" : "raw Vulkan";
}

}  // namespace kiln::bench::launch
