#include <algorithm>
#include <any>
#include <random>

#include "subject.hpp"

// These rules run last, and the last of all is judged by how the process exits.
namespace kiln::conformance {
namespace {

/// One of each kind of handle, with work pending on them, and no other owner of the device.
std::vector<std::any> busy_handles(const Buffer<std::uint32_t>& state) {
  const Device owner = device();
  const Program program = owner.build(kernels().source("advance"));
  const Queue queue = owner.create_queue();
  const auto scratch = owner.zeros<std::uint32_t>(slow_size);
  const auto host = owner.allocate_host<std::uint32_t>(slow_size);
  const Recording recording =
      owner.record([&](const Queue& into) { advance_slowly(into, scratch); });
  queue.replay(recording);
  queue.copy(scratch, state);
  queue.read_async(scratch, host);
  std::vector<std::any> handles{owner, program,   program.kernel(0), queue,
                                host,  recording, queue.mark(),      scratch};
  let_go_of_device();
  return handles;
}

}  // namespace

TEST_CASE("teardown: a queue may be dropped with work pending") {
  const auto state = device().zeros<std::uint32_t>(slow_size);
  advance_slowly(device().create_queue(), state);
  CHECK_SAME(state.read(), Numbers(slow_size, slow_result()));
}

TEST_CASE("teardown: a program may be dropped while its kernel runs") {
  const auto state = device().zeros<std::uint32_t>(slow_size);
  advance_slowly(device().queue(), state);
  device().clear_memory_cache();
  CHECK_SAME(state.read(), Numbers(slow_size, slow_result()));
}

TEST_CASE("teardown: a kernel, a queue and a buffer keep their device open") {
  const Kernel kernel = kernels().kernel("advance");
  const Queue queue = device().create_queue();
  const auto state = device().upload(Numbers{6});
  device().clear_memory_cache();
  let_go_of_device();
  queue.launch(kernel, 1, state, 2U, 1U);
  CHECK_SAME(state.read(), {advanced(6, 2)});
}

TEST_CASE("teardown: handles may be dropped in any order, and the device opened again") {
  std::mt19937 random(1);
  for (int round = 0; round < 4; ++round) {
    const std::uint32_t expected = slow_result();
    auto state = device().zeros<std::uint32_t>(slow_size);
    std::vector<std::any> handles = busy_handles(state);
    std::ranges::shuffle(handles, random);
    // In every other round the buffer goes first, so that some other handle closes the device.
    if (round % 2 == 1) state = {};
    for (std::any& handle : handles) handle.reset();
    if (!state.empty()) CHECK_SAME(state.read(), Numbers(slow_size, expected));
  }
}

TEST_CASE("teardown: the process may exit while static handles hold pending work") {
  static std::vector<std::any> handles;
  const auto state = device().zeros<std::uint32_t>(slow_size);
  handles = busy_handles(state);
  advance_slowly(device().queue(), device().zeros<std::uint32_t>(slow_size));
  CHECK(state.device() == device());
}

}  // namespace kiln::conformance
