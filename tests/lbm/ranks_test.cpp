// Threads stand in for MPI's processes here, so that many setups can be split cheaply on every
// backend. command_test.cpp runs the real thing.

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <future>
#include <kiln/lbm/checkpoint.hpp>
#include <latch>
#include <mutex>

#include "schemes.hpp"

namespace kiln::lbm {
namespace {

struct PostOffice {
  std::mutex mutex;
  std::condition_variable delivered;
  std::map<std::pair<int, int>, std::deque<std::vector<std::byte>>> boxes;
};

class ThreadRanks final : public Ranks {
 public:
  ThreadRanks(PostOffice& post, int rank, int count) : post_(post), rank_(rank), count_(count) {}

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int count() const override { return count_; }

  void exchange(int to, std::span<const std::byte> outgoing, int from,
                std::span<std::byte> incoming) override {
    std::unique_lock lock(post_.mutex);
    if (to != nobody) post_.boxes[{rank_, to}].emplace_back(outgoing.begin(), outgoing.end());
    post_.delivered.notify_all();
    if (from == nobody) return;
    auto& box = post_.boxes[{from, rank_}];
    if (!post_.delivered.wait_for(lock, std::chrono::minutes(2), [&] { return !box.empty(); }) ||
        box.front().size() != incoming.size()) {
      throw std::runtime_error("the ranks are out of step");
    }
    std::ranges::copy(box.front(), incoming.begin());
    box.pop_front();
  }

  void broadcast(std::span<std::byte> bytes) override {
    if (!is_root()) return receive(0, bytes);
    for (int other = 1; other < count_; ++other) send(other, bytes);
  }

  void sum(std::span<double> values) override {
    if (!is_root()) send(0, std::as_bytes(values));
    for (int other = 1; is_root() && other < count_; ++other) {
      std::vector<double> part(values.size());
      receive(other, std::as_writable_bytes(std::span(part)));
      std::ranges::transform(values, part, values.begin(), std::plus());
    }
    broadcast(std::as_writable_bytes(values));
  }

 private:
  PostOffice& post_;
  int rank_;
  int count_;
};

void on_ranks(int count, const std::function<void(const std::shared_ptr<Ranks>&)>& body) {
  PostOffice post;
  std::vector<std::future<void>> threads(count);
  for (int rank = 0; rank < count; ++rank) {
    threads[rank] =
        std::async(std::launch::async, body, std::make_shared<ThreadRanks>(post, rank, count));
  }
  for (std::future<void>& thread : threads) thread.get();
}

TEST_CASE("1, 2 and 3 ranks give the same field, and resume from each other's checkpoints") {
  const auto check = [](const Device& device, const Scheme& scheme) {
    const test::TempFolder folder;
    for (unsigned seed = 0; seed < (test::thorough() ? 60 : 4); ++seed) {
      CAPTURE(seed);
      const Setup setup = random_setup(seed, scheme.lattice, scheme.precision, 3);
      const std::uint64_t steps = 3 + seed % 2;
      Solver alone(device, setup, {.wide_indices = scheme.wide_indices});
      alone.step(steps);
      save_checkpoint(alone, folder / "alone");
      alone.step(3);

      for (const int count : {2, 3}) {
        std::vector<Moments> field;
        Vector force{};
        on_ranks(count, [&](const std::shared_ptr<Ranks>& ranks) {
          Solver solver(device, setup,
                        {.ranks = ranks, .wide_indices = scheme.wide_indices, .pairs = count == 2});
          solver.step(steps);
          save_checkpoint(solver, folder / "split");
          solver.step(5);
          load_checkpoint(solver, folder / "alone");
          solver.step(3);
          const Vector total = solver.obstacle_force();
          const std::vector<Moments> gathered = solver.field();
          if (ranks->is_root()) std::tie(field, force) = std::tie(gathered, total);
        });
        CHECK((test::read_file(folder / "split") == test::read_file(folder / "alone")));
        CHECK(largest_difference(field, alone.field()) == 0);
        CHECK(largest_difference({{1, force}}, {{1, alone.obstacle_force()}}) < 1e-12);
      }
    }
  };
  for_each_scheme(check, 2);
}

TEST_CASE("the ranks after the first take their programs from its broadcast") {
  test::for_each_device([](const Device& device) {
    Program drag;
    std::latch forgotten(1);
    on_ranks(2, [&](const std::shared_ptr<Ranks>& ranks) {
      const Solver solver(device, {.size = {4, 4, 1}}, {.ranks = ranks});
      if (ranks->is_root()) {
        (void)solver.program("drag");
        device.clear_memory_cache();  // Threads share loaded programs, which processes do not.
        forgotten.count_down();
      } else {
        forgotten.wait();
        drag = solver.program("drag");
      }
    });
    if (drag.checks() != Checks::none) return test::skip("checks build the bundle's source");
    CHECK(drag.origin() == Origin::bundle);
  });
}

TEST_CASE("more ranks than layers are refused") {
  const Error error = test::error_of([] {
    on_ranks(3, [](const std::shared_ptr<Ranks>& ranks) {
      const Solver solver(test::devices().front(), {.size = {8, 2, 1}}, {.ranks = ranks});
    });
  });
  CHECK_CONTAINS(error.what(), "too few for 3 ranks");
}

}  // namespace
}  // namespace kiln::lbm
