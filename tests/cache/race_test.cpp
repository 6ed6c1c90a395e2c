#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <unistd.h>

#include <csignal>
#include <future>

#include "sandbox.hpp"

namespace kiln::test {
namespace {

/// How many of `count` workers, let go together, printed each line.
std::map<std::string, int> race(const Sandbox& box, const Device& device, int count,
                                const Environment& environment) {
  box.write("answer.cl", answer_text("42"));
  fs::remove_all(box / "meeting");
  fs::create_directory(box / "meeting");
  std::vector<std::future<Outcome>> workers(count);
  for (auto& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      return box.work(device, {"--meet", "meeting", std::to_string(count), "answer.cl"},
                      environment);
    });
  }
  std::map<std::string, int> lines;
  for (auto& worker : workers) {
    const Outcome outcome = worker.get();
    CHECK_MESSAGE(outcome.status == 0, outcome.err);
    CHECK(occurrences(outcome.err, "kiln") == 0);
    ++lines[outcome.out];
  }
  return lines;
}

}  // namespace

TEST_CASE("32 processes that start cold compile once") {
  for_each_backend([](const Device& device) {
    const Sandbox box;
    // A GPU's driver takes half a second to open it in each process, one after the other.
    const int count = device.info().is_gpu() && !thorough() ? 3 : 32;
    auto lines = race(box, device, count, {{"MOCK_COMPILER", "slow"}});
    CHECK(lines["compiled 42\n"] == 1);
    CHECK(lines["disk 42\n"] == count - 1);
    CHECK(temporary_files() == 0);
  });
}

TEST_CASE("where locks do not work, results are still right") {
  for (const char* fault : {"nolocks", "nullocks"}) {
    const Sandbox box;
    auto lines = race(box, mock_device(), 8, {{"MOCK_COMPILER", "slow"}, {"FAULT", fault}});
    CHECK(lines["compiled 42\n"] + lines["disk 42\n"] == 8);
    CHECK(box.work(mock_device(), {"answer.cl"}).out == "disk 42\n");
    CHECK(temporary_files() == 0);
  }
}

TEST_CASE("threads that start cold compile once") {
  const ScopedVariable slow("MOCK_COMPILER", "slow");
  for_each_backend([](const Device& device) {
    const Sandbox box;
    std::vector<std::future<Program>> builds(16);
    for (auto& build : builds) {
      build = std::async(std::launch::async, [&] { return device.build(answer_source(42)); });
    }
    int compiles = 0;
    for (auto& build : builds) {
      const Program program = build.get();
      compiles += program.origin() == Origin::compiled;
      CHECK(answer_of(program) == 42);
    }
    CHECK(compiles == 1);
  });
}

TEST_CASE("a hit takes no lock and writes nothing") {
  const Sandbox box;
  box.write("answer.cl", answer_text("42"));
  CHECK(box.work(mock_device(), {"answer.cl"}, {{"FAULT", "readers"}}).status == 128 + SIGKILL);
  CHECK(box.work(mock_device(), {"answer.cl"}).out == "compiled 42\n");
  CHECK(box.work(mock_device(), {"answer.cl"}, {{"FAULT", "readers"}}).out == "disk 42\n");
}

TEST_CASE("a lock dies with its owner") {
  const Sandbox box;
  box.write("answer.cl", answer_text("42"));
  CHECK(box.work(mock_device(), {"answer.cl"}, {{"MOCK_COMPILER", "crashes"}}).status ==
        128 + SIGKILL);
  CHECK(temporary_files() == 1);
  const Outcome next = box.work(mock_device(), {"answer.cl"}, {{"KILN_LOG", "info"}});
  CHECK(next.out == "compiled 42\n");
  CHECK(occurrences(next.err, "slow to compile") == 0);
  CHECK(temporary_files() == 0);
}

TEST_CASE("a stuck owner holds up only its own program, and not for ever") {
  const Sandbox box;
  box.write("answer.cl", answer_text("42"));
  box.write("other.cl", answer_text("7"));
  REQUIRE(box.work(mock_device(), {"answer.cl"}).status == 0);
  const fs::path lock = box.cache() / "kiln-v1/tmp" / (list_cache().at(0).key + ".lock");
  clear_cache();
  const int held = ::open(lock.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  REQUIRE(::flock(held, LOCK_EX) == 0);

  const Outcome outcome = box.work(mock_device(), {"other.cl", "answer.cl"},
                                   {{"KILN_LOG", "info"}, {"KILN_CACHE_WAIT", "0.1"}});
  CHECK(outcome.out == "compiled 7\ncompiled 42\n");
  CHECK(occurrences(outcome.err, "slow to compile") == 1);
  prune_cache();
  CHECK(fs::exists(lock));
  ::close(held);
}

TEST_CASE("a batch builds several programs at once, in order") {
  cpu_set_t cores;
  REQUIRE(::sched_getaffinity(0, sizeof cores, &cores) == 0);
  if (CPU_COUNT(&cores) < 2) return skip("there is only one core");
  const ScopedVariable in_pairs("MOCK_COMPILER", "pairs");
  for_each_backend([](const Device& device) {
    const Sandbox box;
    const std::vector sources{answer_source(1), answer_source(2), answer_source(1)};
    const std::vector<Program> programs = device.build_all(sources);
    REQUIRE(programs.size() == 3);
    CHECK(answer_of(programs[0]) == 1);
    CHECK(answer_of(programs[1]) == 2);
    CHECK(answer_of(device.build_async(sources[2]).get()) == 1);
  });
}

TEST_CASE("a batch finishes its other builds before it throws its first failure") {
  const Sandbox box;
  const std::vector sources{Source::string("#error first"), answer_source(1),
                            Source::string("#error second"), answer_source(2)};
  CHECK_CONTAINS(error_of([&] { (void)mock_device().build_all(sources); }).what(), "first");
  CHECK(cache_stats().programs == 2);
}

TEST_CASE("a process may exit while builds are running") {
  for_each_backend([](const Device& device) {
    const Sandbox box;
    const Outcome outcome = box.work(device, {"--abandon"}, {{"MOCK_COMPILER", "slow"}});
    CHECK_MESSAGE(outcome.status == 0, outcome.err);
    CHECK(temporary_files() == 0);
  });
}

TEST_CASE("builds stay right while other threads empty the caches") {
  const Sandbox box;
  box.configure([](CacheOptions& options) {
    options.max_bytes = 64 << 10;
    options.memory_programs = 2;
  });
  std::vector<std::future<int>> wrong_answers(4);
  for (auto& thread : wrong_answers) {
    thread = std::async(std::launch::async, [] {
      int wrong = 0;
      for (int i = 0; i < 200; ++i) {
        wrong += answer_of(mock_device().build(answer_source(i % 20))) != i % 20;
        if (i % 31 == 0) clear_cache();
        if (i % 17 == 0) prune_cache(0);
      }
      return wrong;
    });
  }
  for (auto& thread : wrong_answers) CHECK(thread.get() == 0);
  CHECK(box.warnings().empty());
  CHECK(verify_cache().damaged.empty());
}

}  // namespace kiln::test
