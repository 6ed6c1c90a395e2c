// How a change names its launches and parameters, on a plugin that knows nothing of recordings.
#include "plain.hpp"

namespace kiln::test {
namespace {

/// Launches `twice`, `thrice` on no work-item, and `twice` again. Each multiplies and then adds.
struct ThreeLaunches {
  Device device = plain_device();
  Program program = device.build(plain_source("kernel twice 2\nkernel thrice 3\nkernel unused 1"));
  Kernel twice = program.kernel("twice");
  Buffer<int> data = device.zeros<int>(4);
  Recording recording = device.record([this](const Queue& queue) {
    queue.launch(twice, 4, data, 1);
    queue.launch(program.kernel("thrice"), 0, data, 1);
    queue.launch(twice, 4, data, 1);
  });

  [[nodiscard]] int result_of(const Recording& replayed) const {
    data.fill(0);
    device.queue().replay(replayed);
    return data.read()[3];
  }
};

void check_error(ErrorCode code, const std::string& words, const std::function<void()>& action) {
  const Error error = error_of(action);
  CHECK(error.code() == code);
  CHECK_CONTAINS(error.what(), words);
}

}  // namespace

TEST_CASE_FIXTURE(ThreeLaunches, "a change names one launch, a kernel's, or all with a parameter") {
  CHECK(recording.device() == device);
  CHECK(recording.launch_count() == 3);
  CHECK(recording.kernel(1).name() == "thrice");
  CHECK(recording.launches_of(twice) == std::vector<std::size_t>{0, 2});
  recording.set(2, "add", 5);
  CHECK(result_of(recording) == 7);
  recording.set(twice, "add", 10);
  CHECK(result_of(recording) == 30);
  recording.set("add", 100);
  CHECK(result_of(recording) == 300);
  recording.update({{0, 1, 7}, {2, 1, 0}, {0, 1, 4}});
  CHECK(result_of(recording) == 8);
}

TEST_CASE_FIXTURE(ThreeLaunches, "a recording has its own copy of each replay inside it") {
  const Recording outer = device.record([&](const Queue& queue) {
    queue.replay(recording, 0);
    queue.replay(recording, 2);
  });
  CHECK(outer.launch_count() == 6);
  outer.set(3, "add", 0);
  recording.set(0, "add", 50);
  CHECK(result_of(outer) == 13);
  CHECK(result_of(recording) == 101);

  const std::uint64_t used = device.pool_stats().used_bytes;
  outer.set(0, 0, device.zeros<int>(4));
  CHECK(device.pool_stats().used_bytes > used);
  outer.set(0, 0, data);
  CHECK(device.pool_stats().used_bytes == used);
}

TEST_CASE_FIXTURE(ThreeLaunches, "a change that cannot be made says why") {
  using enum ErrorCode;
  check_error(not_found, "no launch -1: it has 3", [&] { recording.set(-1, 0, data); });
  check_error(not_found, "add) has no parameter 'dt'", [&] { recording.set(0, "dt", 1); });
  check_error(not_found, "parameter 'dt'; it launches thrice(", [&] { recording.set("dt", 1); });
  check_error(not_found, "'unused'", [&] { recording.set(program.kernel("unused"), 1, 1); });
  check_error(invalid_argument, "kiln::Recording is empty", [&] { Recording().set("add", 1); });
  check_error(invalid_argument, "a buffer of float",
              [&] { recording.set(1, 0, data.as<float>()); });

  const auto foreign = plain_device(1).zeros<int>(4);
  const auto larger = device.zeros<int>(8);
  check_error(invalid_argument, "another device", [&] { recording.set(0, 0, foreign); });
  const auto swapping = [&](const RawBuffer& other) {
    return [&, other] { recording.swap_buffers(data, other); };
  };
  check_error(invalid_argument, "another device", swapping(foreign));
  check_error(invalid_argument, "16 bytes of int, and the other 32", swapping(larger));
  check_error(invalid_argument, "a view", swapping(larger.view(0, 4)));
  check_error(invalid_argument, "never set", swapping({}));
  check_error(not_found, "neither", [&] { recording.swap_buffers(larger, device.zeros<int>(8)); });
  CHECK(result_of(recording) == 3);
}

TEST_CASE_FIXTURE(ThreeLaunches,
                  "only a range inside one of the device's host buffers is recorded") {
  const HostBuffer<int> own = device.allocate_host<int>(4);
  const HostBuffer<int> foreign = plain_device(1).allocate_host<int>(4);
  const Recording reading = device.record([&](const Queue& queue) {
    for (const std::span<int> range : {std::span<int>(foreign), std::span(own.data() + 1, 4)}) {
      check_error(ErrorCode::invalid_argument, "allocate_host of plain:0",
                  [&] { queue.read_async(data, range); });
    }
    queue.replay(recording);
    queue.read_async(data, std::span<int>(own).subspan(1));
  });
  own[0] = 9;
  CHECK(result_of(reading) == 3);
  CHECK(std::vector(own.begin(), own.end()) == std::vector{9, 3, 3, 3});
}

}  // namespace kiln::test
