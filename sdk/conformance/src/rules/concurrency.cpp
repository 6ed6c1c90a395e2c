#include <atomic>
#include <future>

#include "subject.hpp"

namespace kiln::conformance {
namespace {

/// Runs `work(n)` on four threads at once. Each returns its fault, or nothing.
void check_on_threads(const std::function<std::string(std::uint32_t)>& work) {
  std::vector<std::future<std::string>> threads;
  for (const std::uint32_t thread : counting(4)) {
    threads.push_back(std::async(std::launch::async, work, thread));
  }
  for (auto& thread : threads) KILN_CHECK_NO_FAULT(thread.get());
}

/// Launches `kernel` many times with arguments of the thread's own, and returns any fault.
std::string launch_many(const Kernel& kernel, const Queue& queue, std::uint32_t thread) {
  const auto state = queue.device().zeros<std::uint32_t>(8);
  for (int launch = 0; launch < 200; ++launch) queue.launch(kernel, 8, state, thread + 1, 1U);
  return difference(state.read(), Numbers(8, advanced(0, thread + 1, 200)));
}

}  // namespace

TEST_CASE("threads: they may launch one kernel on queues of their own") {
  for_each_language([](const Kernels& kernels) {
    const Device shared = device();
    const Kernel kernel = kernels.kernel("advance");
    check_on_threads(
        [&](std::uint32_t thread) { return launch_many(kernel, shared.create_queue(), thread); });
  });
}

TEST_CASE("threads: they may share one queue") {
  const Queue queue = device().queue();
  const Kernel kernel = kernels().kernel("advance");
  check_on_threads([&](std::uint32_t thread) { return launch_many(kernel, queue, thread); });
}

TEST_CASE("threads: they may allocate, transfer, mark and free at once") {
  const Device shared = device();
  check_on_threads([&](std::uint32_t thread) {
    std::string fault;
    for (std::uint32_t round = 0; round < 40 && fault.empty(); ++round) {
      const Numbers numbers = counting(1 + round * 601, thread << 24);
      const Queue queue = shared.create_queue();
      const auto copy = shared.allocate<std::uint32_t>(numbers.size());
      queue.copy(shared.upload(numbers), copy);
      queue.mark().wait();
      fault = difference(copy.read(), numbers);
      if (round % 8 == 0) shared.trim_pool();
    }
    return fault;
  });
}

TEST_CASE("threads: those that build one program at once compile it once") {
  const Device shared = device();
  const Source source = kernels().source().define("BIAS", 31);
  std::atomic<int> compiles = 0;
  check_on_threads([&](std::uint32_t) {
    const Program program = shared.build(source);
    compiles += program.origin() == Origin::compiled ? 1 : 0;
    return kernels().bias_of(program) == 31 ? "" : "the kernel gave a wrong result";
  });
  CHECK(compiles.load() == 1);
}

TEST_CASE("threads: different programs may be built at once") {
  const std::vector sources{kernels().source().define("BIAS", 32),
                            kernels().source().define("BIAS", 33)};
  const std::vector<Program> programs = device().build_all(sources);
  CHECK(kernels().bias_of(programs.at(0)) == 32);
  CHECK(kernels().bias_of(programs.at(1)) == 33);
}

}  // namespace kiln::conformance
