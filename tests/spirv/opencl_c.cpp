#include "vulkan_support.hpp"

namespace kiln::test {
namespace {

Program portable_program(const Device& device) {
  return device.build(Source::file(data_path("spirv/portable.cl")));
}

/// Launches of `walk`, on a driver that cuts the long ones short.
struct Walker {
  explicit Walker(const Device& device)
      : kernel(portable_program(device).kernel("walk")),
        state(device.zeros<std::uint32_t>(1)),
        rounds(device.upload(Numbers{2000000})) {}

  void walk(const Queue& queue) const { queue.launch(kernel, 1, state, rounds); }

  Kernel kernel;
  Buffer<std::uint32_t> state;
  Buffer<std::uint32_t> rounds;
};

void check_cut_short(const std::function<void()>& wait) {
  const std::string message = refusal(ErrorCode::execution_failed, wait);
  CHECK_CONTAINS(message, "'walk'");
  CHECK_CONTAINS(message, "65,535");
}

void where_loops_are_cut(const std::function<void(const Device&, const Walker&)>& body) {
  for_each_vulkan_device([&](const Device& device) {
    if (!cuts_loops(device)) return skip("the driver cuts no loop short");
    body(device, Walker(device));
  });
}

}  // namespace

TEST_CASE("arguments beyond the push constants reach each launch, in recordings too") {
  for_each_vulkan_device([](const Device& device) {
    const Kernel pick = portable_program(device).kernel("pick");
    const auto out = device.zeros<std::uint32_t>(64);
    std::uint32_t sum = 0;
    const auto launches = [&](const Queue& queue) {
      sum = 0;
      for (std::uint32_t at = 0; at < 300; ++at) {
        std::array<std::uint32_t, 300> block{};
        block[at] = at + 1;
        queue.launch(pick, 64, out, block, at);
        sum += block[at] * std::array{2, 3, 5, 7, 11}[at % 5];
      }
    };
    launches(device.queue());
    device.queue().replay(device.record(launches), 2);
    CHECK(out.read() == Numbers(64, 3 * sum));
  });
}

TEST_CASE("arguments beyond 64 KiB are a build error") {
  const Source source = Source::string(
      "typedef struct { int x[20000]; } Big;\n"
      "kernel void k(global int* out, Big big) { *out = big.x[1]; }");
  for_each_vulkan_device(
      [&](const Device& device) { CHECK_CONTAINS(build_failure(device, source), "65536"); });
}

TEST_CASE("a long loop is right, or else an error") {
  for_each_vulkan_device([](const Device& device) {
    const bool cut = cuts_loops(device);
    const Walker walker(device);
    walker.walk(device.queue());
    if (cut) return check_cut_short([&] { static_cast<void>(walker.state.read()); });
    std::uint32_t value = 1;
    for (int step = 0; step < 2000000; ++step) value = (value ^ value >> 15) * 1664525U;
    CHECK(walker.state.read() == Numbers{value});
  });
}

TEST_CASE("a loop cut short fails its own queue once, and the device goes on") {
  where_loops_are_cut([](const Device& device, const Walker& walker) {
    const Queue failing = device.create_queue();
    const Event before = failing.mark();
    walker.walk(failing);
    const Event after = failing.mark();
    device.queue().finish();
    before.wait();
    check_cut_short([&] { after.wait(); });
    walker.rounds.fill(1);
    walker.walk(failing);
    CHECK(walker.state.read() == Numbers{1664525});
  });
}

TEST_CASE("a loop cut short fails a queue that waits for it") {
  where_loops_are_cut([](const Device& device, const Walker& walker) {
    const Queue failing = device.create_queue();
    const Queue waiting = device.create_queue();
    walker.walk(failing);
    waiting.wait(failing.mark());
    check_cut_short([&] { waiting.finish(); });
    check_cut_short([&] { failing.finish(); });
  });
}

TEST_CASE("a loop cut short fails the replay that ran it, and no later one") {
  where_loops_are_cut([](const Device& device, const Walker& walker) {
    const Queue queue = device.queue();
    const Recording recording = device.record([&](const Queue& into) { walker.walk(into); });
    queue.replay(recording);
    queue.fill(walker.rounds, 1);
    queue.replay(recording, 100);
    check_cut_short([&] { queue.finish(); });
    queue.replay(recording);
    CHECK(walker.state.read() == Numbers{1664525});
  });
}

}  // namespace kiln::test
