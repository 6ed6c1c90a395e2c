#include <algorithm>

#include "subject.hpp"

namespace kiln::conformance {

TEST_CASE("recordings: nothing runs until a replay, and then n times") {
  for_each_language([](const Kernels& kernels) {
    const Kernel kernel = kernels.kernel("advance");
    const auto state = device().zeros<std::uint32_t>(8);
    const Recording recording = device().record([&](const Queue& queue) {
      for (const std::uint32_t add : {1U, 2U}) queue.launch(kernel, 8, state, add, 1U);
    });
    std::uint32_t expected = 0;
    for (const int times : {0, 1, 2, 700}) {
      device().queue().replay(recording, times);
      for (int time = 0; time < times; ++time) expected = advanced(advanced(expected, 1), 2);
      CHECK_SAME(state.read(), Numbers(8, expected));
    }
  });
}

TEST_CASE("recordings: launches, copies and fills keep their order") {
  const auto tick = device().zeros<std::uint32_t>(8);
  const auto tock = device().zeros<std::uint32_t>(8);
  const Recording recording = device().record([&](const Queue& queue) {
    advance(queue, tick, 1);
    queue.copy(tick, tock);
    queue.fill(tick, 9);
    advance(queue, tock, 2);
    queue.copy(tock.view(0, 7), tick);
    queue.fill(tock.as<std::uint8_t>().view(1, 2), 0);
  });
  device().queue().replay(recording, 3);

  std::uint32_t value = 0;
  for (int time = 0; time < 3; ++time) value = advanced(advanced(value, 1), 2);
  Numbers expected(7, value);
  expected.push_back(9);
  CHECK_SAME(tick.read(), expected);
  CHECK_SAME(tock.read(0, 2), {value & 0xff0000ff, value});
}

TEST_CASE("recordings: a replay is in order with the commands around it") {
  const Queue queue = device().create_queue();
  const auto state = device().zeros<std::uint32_t>(slow_size);
  const Recording slow = device().record([&](const Queue& into) { advance_slowly(into, state); });
  const Recording step = device().record([&](const Queue& into) { advance(into, state, 2); });
  advance(queue, state, 1);
  queue.fill(state, 0);
  queue.replay(slow);
  advance(queue, state, 1);
  queue.replay(step);
  advance(queue, state, 3);
  CHECK_SAME(state.read(),
             Numbers(slow_size, advanced(advanced(advanced(slow_result(), 1), 2), 3)));
}

TEST_CASE("recordings: one may be pending on several queues") {
  const std::array queues{device().create_queue(), device().create_queue()};
  const auto state = device().zeros<std::uint32_t>(slow_size);
  const Recording step = device().record([&](const Queue& into) { advance(into, state, 2); });
  advance_slowly(queues[0], state);
  for (int turn = 0; turn < 6; ++turn) {
    queues[turn % 2].replay(step, 2);
    queues[1 - turn % 2].wait(queues[turn % 2].mark());
  }
  CHECK_SAME(state.read(), Numbers(slow_size, advanced(slow_result(), 2, 12)));
}

TEST_CASE("recordings: one keeps its buffers and kernels alive, and may be dropped while pending") {
  const auto result = device().zeros<std::uint32_t>(slow_size);
  Recording recording = device().record([&](const Queue& queue) {
    const auto scratch = device().allocate<std::uint32_t>(slow_size);
    queue.fill(scratch, 0);
    advance_slowly(queue, scratch);
    queue.copy(scratch, result);
  });
  device().clear_memory_cache();
  device().trim_pool();
  const auto newer = device().upload(counting(slow_size));
  device().queue().replay(recording);
  recording = {};
  CHECK_SAME(result.read(), Numbers(slow_size, slow_result()));
  CHECK_SAME(newer.read(), counting(slow_size));
}

TEST_CASE("recordings: one may be empty, or replay another") {
  const auto state = device().zeros<std::uint32_t>(8);
  const Recording empty = device().record([](const Queue&) {});
  const Recording inner = device().record([&](const Queue& queue) { advance(queue, state, 1); });
  const Recording outer = device().record([&](const Queue& queue) {
    queue.replay(empty);
    queue.replay(inner, 3);
  });
  device().queue().replay(empty, 5);
  device().queue().replay(outer, 2);
  CHECK_SAME(state.read(), Numbers(8, advanced(0, 1, 6)));
}

TEST_CASE("recordings: each replay transfers what pinned memory then holds, and keeps it alive") {
  // The second is large enough for a queue that only transfers.
  for (const std::size_t size : {16, 1 << 18}) {
    const auto state = device().zeros<std::uint32_t>(size);
    auto in = device().allocate_host<std::uint32_t>(size + 1);
    const auto out = device().allocate_host<std::uint32_t>(size);
    const std::span input(in.data() + 1, size);
    const Recording recording = device().record([&](const Queue& queue) {
      queue.write_async(state, input);
      for (int launch = 0; launch < 4; ++launch) advance(queue, state.view(0, 8), 1);
      queue.read_async(state, out);
      queue.read_rectangle_async(state, {{0, 2}, 4}, out, {{1, 1}, 3}, {1, 2});
    });
    in = {};
    for (const std::uint32_t first : {5, 50}) {
      Numbers expected = counting(size, first);
      std::ranges::copy(expected, input.begin());
      device().queue().replay(recording, 2);
      device().queue().finish();
      for (std::uint32_t i = 0; i < 8; ++i) expected[i] = advanced(first + i, 1, 4);
      expected[4] = first + 8;
      expected[7] = first + 12;
      CHECK_SAME(Numbers(out.begin(), out.end()), expected);
    }
  }
}

TEST_CASE("recordings: ordinary host memory, waits and wrong arguments are refused") {
  const auto state = device().zeros<std::uint32_t>(8);
  Numbers host(8);
  Queue kept;
  const Recording recording = device().record([&](const Queue& queue) {
    CHECK_REFUSED(queue.read_async(state, host), invalid_argument, {"pinned"});
    CHECK_REFUSED(queue.write_async(state, host), invalid_argument, {"pinned"});
    CHECK_REFUSED(queue.mark(), invalid_argument);
    CHECK_REFUSED(queue.finish(), invalid_argument);
    CHECK_REFUSED(queue.launch(kernels().kernel("advance"), 8, state), invalid_argument);
    queue.fill(state, 3);
    kept = queue;
  });
  CHECK_REFUSED(kept.fill(state, 4), invalid_argument);
  device().queue().replay(recording);
  CHECK_SAME(state.read(), Numbers(8, 3));
}

}  // namespace kiln::conformance
