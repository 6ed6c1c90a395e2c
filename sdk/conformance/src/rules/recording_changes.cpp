#include <atomic>
#include <thread>

#include "boxes.hpp"

namespace kiln::conformance {
namespace {

/// The parameters of `advance`, which a language need not name.
constexpr std::size_t state_parameter = 0;
constexpr std::size_t add_parameter = 1;
constexpr std::size_t rounds_parameter = 2;

/// A random recording on some buffers and one pinned range, and its twin on the host. All of a
/// range's elements stay equal, so the twin keeps one.
class RandomRecording {
 public:
  explicit RandomRecording(Dice& dice) : dice_(dice) {
    for (Buffer<std::uint32_t>& buffer : buffers_) buffer = device().zeros<std::uint32_t>(size);
    std::ranges::fill(pinned_, 0);
    recording_ = device().record([&](const Queue& queue) {
      add_launch(queue);
      for (std::uint64_t left = dice_.roll(0, 15); left > 0; --left) {
        dice_.roll(0, 4) == 0 ? add_other(queue) : add_launch(queue);
      }
    });
  }

  void change() {
    const std::size_t launch = dice_.roll(0, launches_.size() - 1);
    Step& step = steps_[launches_[launch]];
    const std::uint64_t kind = dice_.roll(0, 7);
    if (kind == 0) return swap(step.to, other_than(step.to));
    if (kind == 1) {
      CHECK_REFUSED(recording_.update({{launch, add_parameter, 77U},
                                       {launch, state_parameter, buffers_[any_buffer()]},
                                       {0, rounds_parameter, -1}}),
                    invalid_argument);
    } else if (kind == 2) {
      recording_.set(launch, state_parameter, buffers_[step.to = any_buffer()]);
    } else {
      recording_.set(launch, add_parameter, step.value = any_value());
    }
  }

  void replay(const Queue& queue, std::uint64_t times) {
    queue.replay(recording_, times);
    for (; times > 0; --times) {
      for (const Step& step : steps_) {
        std::uint32_t& to = twin_[step.to];
        if (step.kind == Kind::launch) to = advanced(to, step.value);
        if (step.kind == Kind::fill) to = step.value;
        if (step.kind == Kind::copy) to = twin_[step.from];
      }
    }
  }

  void check() const {
    for (std::size_t index = 0; index < host; ++index) {
      CHECK_SAME(buffers_[index].read(), Numbers(size, twin_[index]));
    }
    CHECK_SAME(Numbers(pinned_.begin(), pinned_.end()), Numbers(size, twin_[host]));
  }

 private:
  static constexpr std::size_t size = 8;
  static constexpr std::size_t host = 4;  ///< The index after those of the buffers.

  enum class Kind { launch, empty_launch, fill, copy };
  struct Step {
    Kind kind;
    std::size_t to;
    std::uint32_t value;
    std::size_t from;
  };

  std::size_t any_buffer() { return dice_.roll(0, host - 1); }
  std::size_t other_than(std::size_t buffer) { return (buffer + dice_.roll(1, host - 1)) % host; }
  std::uint32_t any_value() { return dice_.roll(0, 1 << 30); }

  void add_launch(const Queue& queue) {
    const bool is_empty = dice_.roll(0, 9) == 0;
    const Step step{is_empty ? Kind::empty_launch : Kind::launch, any_buffer(), any_value(), host};
    const auto launch = [&](const Queue& into) {
      into.launch(kernel_, is_empty ? 0 : size, buffers_[step.to], step.value, 1U);
    };
    const std::uint64_t times = dice_.roll(0, 7) == 0 ? 2 : 1;
    times == 1 ? launch(queue) : queue.replay(device().record(launch), times);
    for (std::uint64_t time = 0; time < times; ++time) {
      launches_.push_back(steps_.size());
      steps_.push_back(step);
    }
  }

  void add_other(const Queue& queue) {
    const std::size_t index = any_buffer();
    const Buffer<std::uint32_t>& buffer = buffers_[index];
    const std::uint64_t kind = dice_.roll(0, 3);
    Step& step = steps_.emplace_back(Step{Kind::copy, index, any_value(), host});
    if (kind == 0) {
      step.kind = Kind::fill;
      queue.fill(buffer, step.value);
    } else if (kind == 1) {
      queue.copy(buffers_[step.from = other_than(index)], buffer);
    } else if (kind == 2) {
      queue.write_async(buffer, pinned_);
    } else {
      std::swap(step.from, step.to);
      queue.read_async(buffer, pinned_);
    }
  }

  void swap(std::size_t a, std::size_t b) {
    recording_.swap_buffers(buffers_[a], buffers_[b]);
    for (Step& step : steps_) {
      for (std::size_t* index : {&step.from, &step.to}) {
        if (*index == a || *index == b) *index = a + b - *index;
      }
    }
  }

  Dice& dice_;
  Kernel kernel_ = kernels().kernel("advance");
  std::array<Buffer<std::uint32_t>, host> buffers_;
  HostBuffer<std::uint32_t> pinned_ = device().allocate_host<std::uint32_t>(size);
  Recording recording_;

  std::array<std::uint32_t, host + 1> twin_{};
  std::vector<Step> steps_;
  std::vector<std::size_t> launches_;  ///< The step of each.
};

}  // namespace

TEST_CASE("recordings: a change holds for later replays, and not for those queued on any queue") {
  for_each_language([](const Kernels& kernels) {
    const Kernel kernel = kernels.kernel("advance");
    const std::array queues{device().create_queue(), device().create_queue()};
    const std::array states{device().zeros<std::uint32_t>(8), device().zeros<std::uint32_t>(8)};
    const auto busy = device().zeros<std::uint32_t>(slow_size);
    const Recording recording = device().record([&](const Queue& queue) {
      for (std::uint32_t add = 0; add < 9; ++add) queue.launch(kernel, 8, states[0], add, 1U);
    });
    advance_slowly(queues[0], busy);
    queues[1].wait(queues[0].mark());
    std::array<std::uint32_t, 2> expected{};
    for (std::uint32_t turn = 0; turn < 40; ++turn) {
      const std::size_t side = turn / 10 % 2;
      if (turn % 20 == 10) recording.set(kernel, state_parameter, states[1]);
      if (turn == 20) recording.swap_buffers(states[0], states[1]);
      recording.set(4, add_parameter, 100 + turn);
      queues[side].replay(recording);
      for (std::uint32_t add = 0; add < 9; ++add) {
        expected[side] = advanced(expected[side], add == 4 ? 100 + turn : add);
      }
    }
    CHECK_SAME(states[0].read(), Numbers(8, expected[0]));
    CHECK_SAME(states[1].read(), Numbers(8, expected[1]));
  });
}

TEST_CASE("recordings: random changes and replays match a model") {
  Dice dice;
  const std::array queues{device().queue(), device().create_queue()};
  for (int round = 0; round < 12; ++round) {
    CAPTURE(round);
    RandomRecording recording(dice);
    std::size_t side = 0;
    for (int turn = 0; turn < 20; ++turn) {
      for (std::uint64_t left = dice.roll(0, 2); left > 0; --left) recording.change();
      if (dice.roll(0, 3) == 0) {
        queues[1 - side].wait(queues[side].mark());
        side = 1 - side;
      }
      // After so many replays with no change, the core has the plugin record everything again.
      recording.replay(queues[side], round % 6 == 0 && turn == 10 ? 256 : dice.roll(0, 3));
      if (turn % 7 != 5) continue;
      queues[side].finish();
      recording.check();
    }
  }
}

TEST_CASE("recordings: a change is checked as a launch is, and a refused one changes nothing") {
  for_each_language([](const Kernels& kernels) {
    const Kernel kernel = kernels.kernel("advance");
    const auto state = device().zeros<std::uint32_t>(8);
    const auto floats = device().zeros<float>(8);
    const Recording recording = device().record([&](const Queue& queue) {
      for (const std::uint32_t add : {1U, 2U}) queue.launch(kernel, 8, state, add, 1U);
    });
    CHECK_REFUSED(recording.set(0, add_parameter, 0.5), invalid_argument, {"parameter 1"});
    CHECK_REFUSED(recording.set(0, add_parameter, state), invalid_argument, {"a buffer"});
    CHECK_REFUSED(recording.set(kernel, state_parameter, 3), invalid_argument, {"a value"});
    CHECK_REFUSED(recording.set(1, state_parameter, RawBuffer()), invalid_argument, {"empty"});
    CHECK_REFUSED(recording.update({{0, add_parameter, 5U}, {2, add_parameter, 5U}}), not_found,
                  {"no launch 2"});
    CHECK_REFUSED(recording.update({{0, add_parameter, 5U}, {1, 3, 5U}}), not_found,
                  {"no parameter 3"});
    CHECK_REFUSED(recording.swap_buffers(state, floats), invalid_argument, {"float"});
    recording.set(1, rounds_parameter, 3.0);  // A number converts if nothing is lost.
    device().queue().replay(recording);
    CHECK_SAME(state.read(), Numbers(8, advanced(advanced(0, 1), 2, 3)));
  });
}

TEST_CASE("recordings: a change keeps its new buffer alive, and lets go of the old one safely") {
  const Queue queue = device().create_queue();
  const auto result = device().zeros<std::uint32_t>(slow_size);
  const Kernel kernel = kernels().kernel("advance");
  auto old = device().zeros<std::uint32_t>(slow_size);
  const Recording slow = device().record([&](const Queue& into) { advance_slowly(into, old); });
  queue.replay(slow);
  old = {};
  const std::uint64_t used = device().pool_stats().used_bytes;
  slow.set(kernel, state_parameter, device().zeros<std::uint32_t>(2 * slow_size));
  CHECK(device().pool_stats().used_bytes >= used + result.size_bytes() * 3 / 4);
  CHECK(device().pool_stats().used_bytes <= used + result.size_bytes() * 3 / 2);
  const auto heir = device().upload(counting(slow_size));
  queue.replay(slow);
  slow.set(kernel, state_parameter, result);
  queue.replay(slow);
  CHECK_SAME(result.read(), Numbers(slow_size, slow_result()));
  CHECK_SAME(heir.read(), counting(slow_size));
}

TEST_CASE("recordings: local memory may change, within the device's limit") {
  for_each_language([](const Kernels& kernels) {
    if (!kernels.has("reverse_sized")) return;
    const Kernel kernel = kernels.kernel("reverse_sized");
    if (kernel.parameters().size() < 2) return skip("local memory is no argument in this language");
    const auto data = device().upload(counting(4));
    const Recording recording = device().record([&](const Queue& queue) {
      queue.launch(kernel, Range(4).group(4), data, local<std::uint32_t>(4));
    });
    recording.set(0, 1, local<std::uint32_t>(256));
    CHECK_REFUSED(recording.set(0, 1, local(device().info().local_memory + 4)), invalid_argument,
                  {"local memory"});
    device().queue().replay(recording);
    CHECK_SAME(data.read(), {3, 2, 1, 0});
  });
}

TEST_CASE("recordings: replays on other threads see all of a change or none") {
  const Kernel kernel = kernels().kernel("axpy");
  const auto ones = device().upload(std::vector(8, 1.0F));
  const auto sums = device().zeros<float>(8);
  const Recording recording = device().record([&](const Queue& queue) {
    for (int launch = 0; launch < 6; ++launch) {
      kernels().axpy(kernel, queue, 8, {0.0F, ones, sums, 8U});
    }
  });
  const std::size_t factor = kernels().are_shaders() ? 2 : 0;
  std::atomic<int> replaying = 2;
  const auto replay = [&, queue = device().queue()] {
    for (int time = 0; time < 60; ++time) queue.replay(recording);
    --replaying;
  };
  {
    const std::array threads{std::jthread(replay), std::jthread(replay)};
    for (int turn = 0; replaying > 0; ++turn) {
      recording.update({{0, factor, turn % 1000}, {5, factor, -(turn % 1000)}});
      std::this_thread::yield();
    }
  }
  CHECK_SAME(sums.read(), std::vector(8, 0.0F));
}

}  // namespace kiln::conformance
