// A plugin with only the required entries gets everything else from the core.
#include <atomic>
#include <numeric>
#include <random>
#include <thread>

#include "plain.hpp"

namespace kiln::test {

TEST_CASE("a plugin in plain C builds, caches and runs kernels") {
  const Device device = plain_device();
  const Source source = plain_source("kernel triple 3\nkernel double 2\nkernel keep 1\n");
  CHECK(device.build(source).origin() == Origin::compiled);
  CHECK(device.build(source).origin() == Origin::memory);
  device.clear_memory_cache();
  const Program program = device.build(source);
  CHECK(program.origin() == Origin::disk);

  const auto data = device.upload(std::vector{1, 2});
  for (const Kernel& kernel : program.kernels()) device.queue().launch(kernel, 2, data, 1);
  CHECK(program.kernel(2).name() == "triple");
  CHECK(data.read() == std::vector{13, 19});
  CHECK(program.kernel(0).code().empty());
  CHECK(error_of([&] { static_cast<void>(data.native_handle()); }).code() ==
        ErrorCode::unsupported);
  CHECK(error_of([&] { device.queue().launch(program.kernel(0), 3, data, 1); }).code() ==
        ErrorCode::device_lost);
}

TEST_CASE("events, recordings and host buffers work without the plugin's help") {
  const Device device = plain_device();
  const Kernel twice = device.build(plain_source("kernel twice 2")).kernel(0);
  const auto data = device.zeros<int>(4);
  const Recording step =
      device.record([&](const Queue& queue) { queue.launch(twice, 4, data, 1); });
  const Recording two_steps = device.record([&](const Queue& queue) { queue.replay(step, 2); });

  const Queue queue = device.create_queue();
  CHECK(queue.time([&] { queue.replay(two_steps, 2); }).count() > 0);
  const HostBuffer<int> host = device.allocate_host<int>(4);
  queue.read_async(data, host);
  CHECK(queue.mark().done());
  CHECK(host[3] == 15);
}

TEST_CASE("a recording queue refuses what cannot be replayed, and ends with its recording") {
  const Device device = plain_device();
  const auto data = device.zeros<int>(1);
  Queue kept;
  const Recording empty = device.record([&](const Queue& queue) {
    kept = queue;
    CHECK_CONTAINS(error_of([&] { queue.finish(); }).what(), "a recording cannot");
    CHECK_CONTAINS(error_of([&] { queue.write_async(data, std::vector{1}); }).what(),
                   "from the host");
  });
  CHECK_CONTAINS(error_of([&] { kept.fill(data, 1); }).what(), "has returned");
  device.queue().replay(empty, 3);
  CHECK(data.read() == std::vector{0});
  CHECK_CONTAINS(error_of([&] { plain_device(1).queue().replay(empty); }).what(), "another device");
}

TEST_CASE("a fill repeats a pattern of any length at any offset") {
  const Device device = plain_device();
  std::mt19937 random(7);
  for (int round = 0; round < 300; ++round) {
    std::vector<std::byte> pattern(1 + random() % 20);
    for (std::byte& byte : pattern) byte = static_cast<std::byte>(1 + random() % 2);
    const std::size_t offset = random() % 9;
    const std::size_t bytes = pattern.size() * (random() % 12);
    const auto buffer = device.zeros<std::byte>(offset + bytes + 3);
    buffer.view(offset, bytes).fill_bytes(pattern);

    std::vector<std::byte> expected(buffer.size());
    for (std::size_t i = 0; i < bytes; ++i) expected[offset + i] = pattern[i % pattern.size()];
    REQUIRE(buffer.read() == expected);
  }
}

TEST_CASE("an exact range of any shape runs exactly its work-items") {
  const Device device = plain_device();
  const Kernel count = device.build(plain_source("kernel count 1")).kernel(0);
  std::mt19937 random(11);
  for (int round = 0; round < 200; ++round) {
    const Size3 size{1 + random() % 600, 1 + random() % 9, 1 + random() % 3};
    const auto items = static_cast<int>(size[0] * size[1] * size[2]);
    const auto data = device.zeros<int>(items + 1);
    device.queue().launch(count, {size[0], size[1], size[2]}, data, 1);
    REQUIRE(data.read(items - 1, 2) == std::vector{1, 0});
  }
  const auto data = device.zeros<int>(1);
  CHECK_CONTAINS(error_of([&] { device.queue().launch(count, -1, data, 1); }).what(), "-1 is not");
}

TEST_CASE("copies are checked, and cross devices") {
  const auto here = plain_device().upload(std::vector{1, 2, 3, 4});
  const auto there = plain_device(1).zeros<int>(5);
  here.copy_to(there.view(1));
  CHECK(there.read() == std::vector{0, 1, 2, 3, 4});
  CHECK_CONTAINS(error_of([&] { there.copy_to(here); }).what(), "20 bytes into a buffer of 16");
  CHECK_CONTAINS(error_of([&] { here.view(0, 2).copy_to(here.view(1)); }).what(), "overlap");
  CHECK_CONTAINS(error_of([&] { here.copy_to(there.as<float>()); }).what(), "converts nothing");
}

TEST_CASE("empty and moved-from handles give errors") {
  CHECK_CONTAINS(error_of([] { Queue().finish(); }).what(), "kiln::Queue is empty");
  CHECK_CONTAINS(error_of([] { static_cast<void>(Program().kernel(0)); }).what(), "kiln::Program");
  auto first = plain_device().zeros<int>(3);
  const auto second = std::move(first);
  CHECK(first.read().empty());  // NOLINT(bugprone-use-after-move)
  CHECK(second.size() == 3);
}

TEST_CASE("threads share a device, a kernel and a queue, and make queues of their own") {
  const Device device = plain_device();
  const Source source = plain_source("kernel shared 1");
  const auto total = device.zeros<int>(1);
  std::atomic<int> wrong = 0;
  {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int round = 0; round < 200; ++round) {
          const Kernel kernel = plain_device().build(source).kernel(0);
          const auto own = device.zeros<int>(8);
          device.create_queue().launch(kernel, 8, own, round);
          device.queue().launch(kernel, 1, total, 1);
          if (own.read(7, 1)[0] != round) ++wrong;
        }
      });
    }
  }
  CHECK(wrong == 0);
  CHECK(total.read() == std::vector{800});
}

}  // namespace kiln::test
