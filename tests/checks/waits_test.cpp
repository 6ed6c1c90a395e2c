// Which wait throws what checks found, and how often.
#include <kiln/tuner.hpp>
#include <thread>

#include "checking.hpp"

namespace kiln::test {
namespace {

constexpr int shifted = 8;

/// Launches of one kernel that stay inside their buffer, or pass its end.
struct Shifts {
  explicit Shifts(const Device& device)
      : kernel(build_checked(device, shift_source).kernel(0)), out(device.zeros<int>(shifted)) {
    device.finish();
  }
  void valid(const Queue& queue) const { queue.launch(kernel, shifted, out, 0); }
  void faulty(const Queue& queue) const { queue.launch(kernel, shifted, out, 1); }

  Kernel kernel;
  Buffer<int> out;
};

const std::string past_the_end = "work-item (7, 0, 0) of 'shift'";

std::string fault_at_finish(const Queue& queue) {
  return fault_in([&] { queue.finish(); });
}

}  // namespace

TEST_CASE("the next wait of any kind throws a fault, once, and the device goes on working") {
  for_each_checking_device([](const Device& device) {
    const Queue other = device.create_queue();
    for (const Queue& queue : {device.queue(), device.create_queue()}) {
      const Shifts shifts(device);
      const std::map<std::string, std::function<void()>> waits{
          {"finish", [&] { queue.finish(); }},
          {"the device's finish", [&] { device.finish(); }},
          {"event", [&] { queue.mark().wait(); }},
          {"time", [&] { queue.time([] {}); }},
          {"read", [&] { static_cast<void>(shifts.out.read()); }},
          {"fill", [&] { shifts.out.fill(0); }},
          {"a queue that follows", [&] {
             other.wait(queue.mark());
             other.finish();
           }}};
      for (const auto& wait : waits) {
        INFO(wait.first);
        shifts.faulty(queue);
        CHECK_CONTAINS(fault_in(wait.second), past_the_end);
        shifts.out.fill(0);
        shifts.valid(queue);
        CHECK(shifts.out.read() == std::vector(shifted, 1));
        device.finish();
      }
    }
  });
}

TEST_CASE("an event throws only the faults before it, and asking after it throws none") {
  for_each_checking_device([](const Device& device) {
    const Shifts shifts(device);
    const Queue queue = device.queue();
    shifts.valid(queue);
    const Event before = queue.mark();
    shifts.faulty(queue);
    const Event after = queue.mark();
    while (!after.done()) std::this_thread::yield();
    before.wait();
    CHECK_CONTAINS(fault_in([&] { after.wait(); }), past_the_end);
    after.wait();
  });
}

TEST_CASE("a queue does not get another's faults, unless that has closed") {
  for_each_checking_device([](const Device& device) {
    const Shifts mine(device);
    const Shifts theirs(device);
    Queue other = device.create_queue();
    theirs.faulty(other);
    const Event event = other.mark();
    mine.valid(device.queue());
    CHECK(fault_at_finish(device.queue()) == "");
    other = {};
    CHECK_CONTAINS(fault_at_finish(device.queue()), past_the_end);
    event.wait();
  });
}

TEST_CASE("a fault outlives its buffer and its program") {
  for_each_checking_device([](const Device& device) {
    Shifts(device).faulty(device.queue());
    device.clear_memory_cache();
    device.trim_pool();
    CHECK_CONTAINS(fault_at_finish(device.queue()), past_the_end);
  });
}

TEST_CASE("the thread that launched is told of its fault, though another waited first") {
  for_each_checking_device([](const Device& device) {
    const Shifts shifts(device);
    const auto on_another_thread = [&] {
      return std::async(std::launch::async, fault_at_finish, device.queue()).get();
    };
    shifts.faulty(device.queue());
    CHECK_CONTAINS(on_another_thread(), past_the_end);
    CHECK(on_another_thread() == "");
    CHECK_CONTAINS(fault_at_finish(device.queue()), past_the_end);
    CHECK(fault_at_finish(device.queue()) == "");
  });
}

TEST_CASE("threads with queues of their own get exactly their own faults") {
  for_each_checking_device([](const Device& device) {
    const Kernel kernel = build_checked(device, shift_source).kernel(0);
    const auto wrong_verdicts = [&](const Buffer<int>& out, int period) {
      const Queue queue = device.create_queue();
      int wrong = 0;
      for (int round = 0; round < 30; ++round) {
        const bool faulty = round % period == 0;
        queue.launch(kernel, shifted, out, faulty ? 1 : 0);
        wrong += fault_at_finish(queue).empty() == faulty ? 1 : 0;
      }
      return wrong;
    };
    std::vector<std::future<int>> threads;
    for (const int period : {2, 3, 5, 7}) {
      threads.push_back(
          std::async(std::launch::async, wrong_verdicts, device.zeros<int>(shifted), period));
    }
    for (std::future<int>& thread : threads) CHECK(thread.get() == 0);
  });
}

TEST_CASE("no fault is lost among thousands of launches") {
  for_each_checking_device([](const Device& device) {
    const Shifts shifts(device);
    const Queue queue = device.create_queue();
    for (int launch = 0; launch < 2100; ++launch) {
      launch == 0 || launch == 1023 || launch == 1024 ? shifts.faulty(queue) : shifts.valid(queue);
    }
    CHECK_CONTAINS(fault_at_finish(queue), "\n2 more launches of 'shift' had faults");
    CHECK(shifts.out.read()[0] == 2097);
  });
}

TEST_CASE("every replay of a recording is checked, on the queue that replays it") {
  for_each_checking_device([](const Device& device) {
    const Shifts shifts(device);
    const Recording valid = device.record([&](const Queue& queue) { shifts.valid(queue); });
    const Recording faulty = device.record([&](const Queue& queue) { shifts.faulty(queue); });
    const Recording outer = device.record([&](const Queue& queue) {
      queue.fill(shifts.out, 0);
      queue.replay(valid);
      queue.replay(faulty, 2);
    });
    device.finish();
    for (const Queue& queue : {device.queue(), device.create_queue()}) {
      queue.replay(faulty);
      CHECK_CONTAINS(fault_at_finish(queue), past_the_end);
      queue.replay(outer, 3);
      CHECK_CONTAINS(fault_at_finish(queue), "\n5 more launches of 'shift'");
      queue.replay(valid, 4);
      CHECK(shifts.out.read() == std::vector{5, 7, 7, 7, 7, 7, 7, 7});
    }
  });
}

TEST_CASE("a changed recording is checked against its new arguments") {
  for_each_checking_device([](const Device& device) {
    const Shifts shifts(device);
    const Queue queue = device.queue();
    const Recording recording = device.record([&](const Queue& into) { shifts.valid(into); });
    const Buffer<int> longer = device.zeros<int>(shifted + 1);
    recording.set(0, 1, 1);
    queue.replay(recording);
    recording.set(0, 0, longer);
    CHECK_CONTAINS(fault_at_finish(queue), past_the_end);
    queue.replay(recording);
    CHECK_NOTHROW(queue.finish());
  });
}

TEST_CASE("a trap and a fault are thrown together") {
  for_each_checking_device([](const Device& device) {
    const Shifts shifts(device);
    const Kernel stop =
        device.build(Source::string("kernel void stop() { __builtin_trap(); }")).kernel(0);
    shifts.faulty(device.queue());
    const std::string message = fault_of(device, stop, 1);
    CHECK_CONTAINS(message, past_the_end);
    CHECK_CONTAINS(message, "trapped at source.cl:1");
    device.finish();
  });
}

TEST_CASE("a fault that nothing waited for is logged when the device closes, or at exit") {
  for_each_checking_device([](const Device& device) {
    for (const char* name : {"stray-close", "stray-exit"}) {
      const Outcome outcome =
          run({"kiln-scenario", name, device.info().selector}, {{"KILN_CHECK", "1"}});
      CHECK(outcome.status == 0);
      CHECK_CONTAINS(outcome.err, "kiln: error: checks found faults");
      CHECK_CONTAINS(outcome.err, "work-item (4, 0, 0) of 'count'");
      CHECK(outcome.err.find("count.cl") == outcome.err.rfind("count.cl"));
    }
  });
}

TEST_CASE("the tuner throws a candidate's fault, and keeps a winner with checks apart") {
  for_each_checking_device([](const Device& device) {
    const auto out = device.zeros<int>(shifted);
    TuningProblem problem{
        .source = Source::string(shift_source).check(),
        .defines = {{"BY", {"0", "1"}}},
        .launch = [&](const Queue& queue, const Program& program, const Candidate& candidate) {
          queue.launch(program.kernel(0), shifted, out, candidate.number("BY"));
        }};
    const std::string message = fault_in([&] { tune(device, problem); });
    CHECK_CONTAINS(message, "BY=1");
    CHECK_CONTAINS(message, past_the_end);
    CHECK(out.read() == std::vector(shifted, 0));

    problem.defines["BY"].pop_back();
    CHECK_FALSE(tune(device, problem).stored);
    CHECK(tune(device, problem).stored);
    problem.source.check(Checks::none);
    const TuningResult plain = tune(device, problem);
    CHECK_FALSE(plain.stored);
    problem.source.check();
    CHECK(tune(device, problem).time ==
          find_tuned(device, {.source = Source::string(shift_source), .defines = problem.defines})
              ->time);
  });
}

}  // namespace kiln::test
