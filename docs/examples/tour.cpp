// The tutorial's examples, one to a function. Each checks its own answer.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <kiln/kiln.hpp>
#include <kiln/vectors.hpp>
#include <numeric>

namespace {

constexpr unsigned n = 4096;

void require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(std::string("wrong: ") + what);
}

/// A ring whose first cell holds one unit of heat.
kiln::Buffer<float> hot_ring(const kiln::Device& device) {
  kiln::Buffer<float> ring = device.zeros<float>(n);
  ring.view(0, 1).fill(1.0f);
  return ring;
}

void buffers(const kiln::Device& device) {
  kiln::Buffer<int> numbers = device.zeros<int>(8);
  numbers.write(/*first=*/1, std::vector{10, 20});
  numbers.view(/*first=*/6, /*count=*/2).fill(7);
  numbers.view(1, 2).copy_to(numbers.view(3));
  std::vector<int> middle = numbers.read(/*first=*/2, /*count=*/5);  // 20 10 20 0 7
  require(middle == std::vector{20, 10, 20, 0, 7}, "buffers");
}

void vectors(const kiln::Device& device) {
  const kiln::half third = 1.0 / 3;  // Rounds once, to 0.33325; arithmetic is done in float.
  const kiln::Buffer<kiln::float3> points = device.zeros<kiln::float3>(2);  // 16 bytes each.
  points.fill({1, 2, third});
  const float z = points.read()[1].z;
  require(z == 0.333251953125F && points.size_bytes() == 32, "vectors");
}

void queues(const kiln::Device& device, const kiln::Kernel& diffuse) {
  const kiln::Buffer<float> a = hot_ring(device);
  const kiln::Buffer<float> b = device.allocate<float>(n);

  kiln::Queue first = device.queue();
  kiln::Queue second = device.create_queue();
  kiln::Event start = first.mark();
  first.launch(diffuse, n, a, b, n);
  kiln::Event stepped = first.mark();
  second.wait(stepped);
  second.launch(diffuse, kiln::Range(n).group(64), b, a, n);
  kiln::Seconds one_step = kiln::elapsed(start, stepped);
  require(a.read()[0] == 0.375f && one_step.count() >= 0, "queues");
}

void recordings(const kiln::Device& device, const kiln::Kernel& diffuse) {
  const kiln::Buffer<float> a = hot_ring(device);
  const kiln::Buffer<float> b = device.allocate<float>(n);

  kiln::Recording two_steps = device.record([&](const kiln::Queue& queue) {
    queue.launch(diffuse, n, a, b, n);
    queue.launch(diffuse, n, b, a, n);
  });
  device.queue().replay(two_steps, 50);
  const std::vector<float> heat = a.read();
  require(heat[0] < 0.06f && std::abs(std::reduce(heat.begin(), heat.end()) - 1) < 1e-4, "replay");
}

void changing_recordings(const kiln::Device& device) {
  const kiln::Source source = kiln::Source::string(R"(
    kernel void cool(global const float* from, global float* to, float dt) {
      to[get_global_id(0)] = (1 - dt) * from[get_global_id(0)];
    })");
  const kiln::Kernel cool = device.build(source).kernel("cool");
  const kiln::Buffer<float> a = hot_ring(device);
  const kiln::Buffer<float> b = device.allocate<float>(n);

  kiln::HostBuffer<float> first_cell = device.allocate_host<float>(1);
  kiln::Recording step = device.record([&](const kiln::Queue& queue) {
    queue.launch(cool, n, a, b, 0.0f);
    queue.read_async(b, first_cell);
  });
  for (float dt : {0.5f, 0.25f, 0.125f}) {
    step.set("dt", dt);
    device.queue().replay(step);
    step.swap_buffers(a, b);  // The next step reads what this one writes.
  }
  device.finish();
  require(first_cell[0] == 0.5f * 0.75f * 0.875f, "changing recordings");
}

void pool(const kiln::Device& device) {
  for (int round = 0; round < 100; ++round) {
    kiln::Buffer<float> scratch = device.allocate<float>(n);  // Reuses the last round's memory.
  }
  kiln::PoolStats stats = device.pool_stats();
  device.trim_pool();
  require(stats.hits >= 99 && device.pool_stats().held_bytes == 0, "pool");
}

void pinned(const kiln::Device& device, const kiln::Kernel& diffuse) {
  const kiln::Buffer<float> a = device.allocate<float>(n);
  const kiln::Buffer<float> b = device.allocate<float>(n);

  kiln::HostBuffer<float> staging = device.allocate_host<float>(n);
  std::ranges::fill(staging, 20.0f);
  kiln::Queue transfers = device.create_queue();
  transfers.write_async(a, staging);  // Overlaps whatever the default queue is running.
  device.queue().wait(transfers.mark());
  device.queue().launch(diffuse, n, a, b, n);
  require(b.read()[5] == 20, "pinned");
}

void tuning(const kiln::Device& device) {
  const kiln::Buffer<float> a = hot_ring(device);
  const kiln::Buffer<float> b = device.zeros<float>(n);

  const auto step = [&](const kiln::Queue& queue, const kiln::Program& program,
                        const kiln::Candidate& candidate) {
    kiln::Range range = kiln::at_least(n / candidate.number("CELLS"));
    queue.launch(program.kernel("diffuse"), candidate.apply(range), a, b, n);
  };
  kiln::TuningProblem problem{
      .source = kiln::Source::file("heat.cl"),
      .defines = {{"CELLS", {"1", "4"}}},
      .groups = {{64, 1, 1}, {128, 1, 1}},
      .launch = step,
      .check = [&](const kiln::Candidate&) { return b.read()[n - 1] == 0.25f; },
      .budget = std::chrono::seconds(10),
  };
  kiln::Candidate best = kiln::tune(device, problem).best;
  step(device.queue(), device.build(best.apply(problem.source)), best);
  require(b.read()[0] == 0.5f, "tuning");
}

}  // namespace

int main() try {
  kiln::set_log_level(kiln::LogLevel::info);
  kiln::set_log_callback([](kiln::LogLevel, std::string_view line) { std::clog << line << '\n'; });
  kiln::start_trace("tour.json");

  const kiln::Device device = kiln::open_device();
  const kiln::Kernel diffuse = device.build(kiln::Source::file("heat.cl")).kernel("diffuse");
  buffers(device);
  vectors(device);
  queues(device, diffuse);
  recordings(device, diffuse);
  changing_recordings(device);
  pool(device);
  pinned(device, diffuse);
  tuning(device);
  kiln::stop_trace();
  std::cout << "Every example gave the right answer.\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
