#include "c_support.hpp"

namespace kiln::test {
namespace {

using OwnedRecording = Owned<kiln_recording, kiln_recording_release>;
using Commands = std::function<kiln_status(const kiln_queue*)>;

kiln_status record_from_c(const Rig& rig, Commands commands, OwnedRecording& recording) {
  const kiln_commands call = [](void* user, const kiln_queue* queue) {
    return (*static_cast<Commands*>(user))(queue);
  };
  return kiln_recording_create(rig.device, call, &commands, &recording.handle);
}

}  // namespace

TEST_CASE("a recording's arguments change from C") {
  for_each_rig([](Rig& rig, const Device&) {
    OwnedRecording both;
    const auto commands = [&](const kiln_queue* queue) {
      const kiln_status status = Rig::launch(queue, rig.add, rig.a, 1);
      return status != KILN_OK ? status : Rig::launch(queue, rig.add, rig.b, 2);
    };
    REQUIRE_OK(record_from_c(rig, commands, both));
    OwnedKernel kernel;
    Freed<kiln_launches> launches;
    CHECK(rig.is_device_of(kiln_recording_device, both));
    CHECK(result_of<size_t>(kiln_recording_launch_count, both) == 2);
    REQUIRE_OK(kiln_recording_kernel(both, 1, &kernel.handle));
    REQUIRE_OK(kiln_recording_launches_of(both, kernel, &launches.handle));
    CHECK(std::vector(launches->items, launches->items + launches->count) ==
          std::vector<size_t>{0, 1});

    // What so many replays add to `a` and to `b`.
    const auto added = [&](uint64_t times = 1) {
      const int a = read_ints(rig.a)[0];
      const int b = read_ints(rig.b)[0];
      REQUIRE_OK(kiln_queue_replay(rig.queue, both, times));
      return std::vector{read_ints(rig.a)[0] - a, read_ints(rig.b)[0] - b};
    };
    static constexpr int numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
    const auto number = [](int which) { return kiln_argument_value(KILN_I32, 1, &numbers[which]); };
    CHECK(added(3) == std::vector{3, 6});
    REQUIRE_OK(kiln_recording_set(both, 0, 1, number(3)));
    REQUIRE_OK(kiln_recording_set_by_name(both, 1, "amount", number(4)));
    CHECK(added() == std::vector{3, 4});
    REQUIRE_OK(kiln_recording_swap_buffers(both, rig.a, rig.b));
    CHECK(added() == std::vector{4, 3});
    REQUIRE_OK(kiln_recording_set_for_kernel(both, kernel, 1, number(5)));
    CHECK(added() == std::vector{5, 5});
    REQUIRE_OK(
        kiln_recording_set_for_kernel_by_name(both, kernel, "data", kiln_argument_buffer(rig.a)));
    REQUIRE_OK(kiln_recording_set_all(both, "amount", number(6)));
    CHECK(added() == std::vector{12, 0});
    kiln_argument_change changes[] = {{0, 1, number(7)}, {0, 0, number(8)}};
    CHECK(kiln_recording_update(both, changes, 2) == KILN_INVALID_ARGUMENT);
    CHECK(kiln_recording_set(both, 2, 1, number(1)) == KILN_NOT_FOUND);
    CHECK(added() == std::vector{12, 0});
    changes[1].argument = kiln_argument_buffer(rig.b);
    REQUIRE_OK(kiln_recording_update(both, changes, 2));
    CHECK(added() == std::vector{6, 7});
  });
}

TEST_CASE("a recording from C holds transfers of pinned memory") {
  for_each_rig([](Rig& rig, const Device&) {
    Owned<kiln_host_buffer, kiln_host_buffer_release> pinned;
    REQUIRE_OK(kiln_host_buffer_create(rig.device, KILN_I32, 4, &pinned.handle));
    int* host = static_cast<int*>(result_of<void*>(kiln_host_buffer_data, pinned));
    OwnedRecording upload;
    REQUIRE_OK(record_from_c(
        rig,
        [&](const kiln_queue* queue) { return kiln_queue_write(queue, rig.a, 1, 2, host + 1); },
        upload));
    std::fill_n(host, 4, 8);
    REQUIRE_OK(kiln_queue_replay(rig.queue, upload, 1));
    CHECK(read_ints(rig.a) == std::vector{1, 8, 8, 4});
  });
}

TEST_CASE("a callback's failure reaches the caller with its own message") {
  for_each_rig([](Rig& rig, const Device&) {
    OwnedRecording none;
    const kiln_queue* kept = nullptr;
    const auto check_fails = [&](const Commands& commands, kiln_status status, const char* words) {
      CHECK(record_from_c(rig, commands, none) == status);
      CHECK_CONTAINS(kiln_last_error(), words);
      CHECK(none.handle == nullptr);
    };
    check_fails(
        [&](const kiln_queue* queue) { return Rig::launch(kept = queue, rig.add, nullptr, 1); },
        KILN_INVALID_ARGUMENT, "argument 0 is null");
    CHECK(kiln_queue_flush(kept) == KILN_INVALID_ARGUMENT);
    check_fails([](const kiln_queue*) { return kiln_fail(KILN_IO, "the mesh is missing"); },
                KILN_IO, "the mesh is missing");
    check_fails([](const kiln_queue*) { return KILN_IO; }, KILN_IO, "'commands' returned KILN_IO");
    check_fails([](const kiln_queue*) { return kiln_status(15); }, KILN_INVALID_ARGUMENT,
                "returned 15");
  });
}

}  // namespace kiln::test
