#include <sstream>
#include <thread>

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

TEST_CASE("debug code names the lines of the OpenCL C") {
  const Source source = Source::string(R"(kernel void count(global uint* counts) {
    const uint i = get_global_id(0);

    atomic_add(counts, i);
#line 70 "in \"a\" header.h"
    if (i == 3) atomic_max(counts + 1, i);
  })",
                                       "count.cl");
  for_each_vulkan_device([&](const Device& device) {
    const Kernel kernel = device.build(Source(source).debug()).kernel("count");
    const std::string code = kernel.code();
    const auto place_of = [&](const std::string& instruction) {
      std::istringstream marker(code.substr(code.rfind("OpLine", code.find(instruction)), 64));
      std::string op, file, number;
      marker >> op >> file >> number;
      const std::size_t name = code.find('"', code.find(file + " = OpString")) + 1;
      return code.substr(name, code.find('"', name) - name) + ":" + number;
    };
    CHECK(place_of("OpAtomicIAdd") == "count.cl:4");
    CHECK(place_of("OpAtomicUMax") == "in _a_ header.h:70");
    CHECK(device.build(source).kernel("count").code().find("OpLine") == std::string::npos);

    const auto counts = device.zeros<std::uint32_t>(2);
    device.queue().launch(kernel, 5, counts);
    CHECK(counts.read() == Numbers{10, 3});
  });
}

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

TEST_CASE("a loop cut short fails whoever reads its results, and no other reader") {
  where_loops_are_cut([](const Device& device, const Walker& walker) {
    const auto on_another_thread = [](const auto& work) { std::thread(work).join(); };
    const auto read_state = [&] { static_cast<void>(walker.state.read()); };
    const Walker other(device);
    other.rounds.fill(1);
    walker.walk(device.queue());
    on_another_thread([&] {
      other.walk(device.queue());
      CHECK(other.state.read() == Numbers{1664525});
      CHECK(device.upload(Numbers{7}).read() == Numbers{7});
    });
    CHECK(walker.rounds.read() == Numbers{2000000});
    check_cut_short(read_state);
    on_another_thread([&] { check_cut_short(read_state); });
    device.finish();

    // Another thread's wait takes the queue's error, but not that of the results.
    walker.walk(device.queue());
    CHECK(other.state.read() == Numbers{1664525});
    on_another_thread([&] { check_cut_short([&] { device.finish(); }); });
    const auto pinned = device.allocate_host<std::uint32_t>(1);
    check_cut_short([&] { device.queue().read_async(walker.state, pinned); });
    walker.state.fill(3);
    CHECK(walker.state.read() == Numbers{3});
  });
}

TEST_CASE("what is computed from a loop cut short fails too, until it is overwritten") {
  where_loops_are_cut([](const Device& device, const Walker& walker) {
    const Kernel spread = device
                              .build(Source::string(R"(
      kernel void spread(global uint* to, global uint* from) { to[get_global_id(0)] = *from; })"))
                              .kernel(0);
    const auto derived = device.zeros<std::uint32_t>(8);
    const auto copied = device.zeros<std::uint32_t>(4);
    walker.walk(device.create_queue());
    device.queue().replay(device.record([&](const Queue& queue) {
      queue.copy(derived.view(0, 4), copied);
      queue.launch(spread, 4, derived.view(0, 4), walker.state);
    }),
                          2);
    check_cut_short([&] { device.finish(); });
    check_cut_short([&] { static_cast<void>(copied.read()); });
    CHECK(derived.read(4, 4) == Numbers(4, 0));
    derived.write(1, Numbers{5, 6});
    CHECK(derived.read(1, 2) == Numbers{5, 6});
    check_cut_short([&] { static_cast<void>(derived.read(0, 1)); });
    check_cut_short([&] { static_cast<void>(derived.read(3, 2)); });
  });
}

TEST_CASE("a recording of many launches runs them all, in order") {
  for_each_vulkan_device([](const Device& device) {
    const Kernel step =
        device.build(Source::string("kernel void k(global uint* x, uint n) { *x = *x * 3 + n; }"))
            .kernel(0);
    const auto x = device.zeros<std::uint32_t>(1);
    constexpr std::uint32_t launches = 1500;
    device.queue().replay(device.record([&](const Queue& queue) {
      for (std::uint32_t n = 0; n < launches; ++n) queue.launch(step, 1, x, n);
    }),
                          3);
    std::uint32_t expected = 0;
    for (std::uint32_t n = 0; n < 3 * launches; ++n) expected = expected * 3 + n % launches;
    CHECK(x.read() == Numbers{expected});
  });
}

TEST_CASE(
    "a loop cut short between the recorded parts of a changed recording spoils what follows") {
  where_loops_are_cut([](const Device& device, const Walker& walker) {
    const auto copied = device.zeros<std::uint32_t>(1);
    const Recording recording = device.record([&](const Queue& queue) {
      for (int copy = 0; copy < 4; ++copy) queue.fill(walker.state, 1);
      walker.walk(queue);
      for (int copy = 0; copy < 4; ++copy) queue.copy(walker.state, copied);
    });
    recording.swap_buffers(walker.rounds, device.upload(walker.rounds.read()));
    device.queue().replay(recording, 4);
    check_cut_short([&] { static_cast<void>(copied.read()); });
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
