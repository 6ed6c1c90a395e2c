#include <numeric>

#include "c_support.hpp"

namespace kiln::test {

TEST_CASE("events from C order queues and time them") {
  for_each_rig([](Rig& rig, const Device&) {
    OwnedQueue second;
    OwnedEvent start;
    OwnedEvent added;
    REQUIRE_OK(kiln_queue_create(rig.device, &second.handle));
    REQUIRE_OK(kiln_queue_mark(rig.queue, &start.handle));
    REQUIRE_OK(Rig::launch(rig.queue, rig.add, rig.a, 10));
    REQUIRE_OK(kiln_queue_mark_in_batch(rig.queue, &added.handle));
    REQUIRE_OK(kiln_queue_wait(second, added));
    REQUIRE_OK(kiln_queue_copy(second, rig.a, rig.b));
    REQUIRE_OK(kiln_queue_flush(second));
    CHECK(read_ints(rig.b) == std::vector{11, 12, 13, 14});
    REQUIRE_OK(kiln_event_wait(added));
    CHECK(result_of<int>(kiln_event_done, added) == 1);
    CHECK(result_of<double>(kiln_event_elapsed, start, added) >= 0);

    const kiln_commands add_one = [](void* user, const kiln_queue* queue) {
      const auto* held = static_cast<Rig*>(user);
      return Rig::launch(queue, held->add, held->a, 1);
    };
    CHECK(result_of<double>(kiln_queue_time, second, add_one, &rig) >= 0);
    CHECK(read_ints(rig.a) == std::vector{12, 13, 14, 15});
  });
}

TEST_CASE("pending events from C cover the queued work") {
  for_each_rig([](Rig& rig, const Device&) {
    const auto check_covers = [&](auto function, const auto& handle) {
      int read = 0;
      REQUIRE_OK(kiln_queue_read(rig.queue, rig.a, 2, 1, &read));
      Freed<kiln_events> events;
      REQUIRE_OK(function(handle, &events.handle));
      for (size_t i = 0; i < events->count; ++i) REQUIRE_OK(kiln_event_wait(events->items[i]));
      CHECK(read == 3);
      REQUIRE_OK(kiln_queue_finish(rig.queue));
    };
    check_covers(kiln_queue_pending, rig.queue);
    check_covers(kiln_device_pending, rig.device);
    check_covers(kiln_buffer_pending, rig.a);
  });
}

TEST_CASE("the C API queues transfers of pinned memory, fills and rectangles") {
  for_each_rig([](Rig& rig, const Device&) {
    Owned<kiln_host_buffer, kiln_host_buffer_release> pinned;
    REQUIRE_OK(kiln_host_buffer_create(rig.device, KILN_I32, 6, &pinned.handle));
    CHECK(result_of<size_t>(kiln_host_buffer_count, pinned) == 6);
    int* host = static_cast<int*>(result_of<void*>(kiln_host_buffer_data, pinned));
    std::iota(host, host + 6, 20);
    const kiln_placement left{{0}, 2};
    const kiln_placement right{{1}, 2};
    const uint64_t column[] = {1, 2, 1};
    REQUIRE_OK(kiln_queue_fill(rig.queue, rig.b, std::array{9}.data()));
    REQUIRE_OK(kiln_queue_copy_rectangle(rig.queue, rig.a, &right, rig.b, &left, column));
    REQUIRE_OK(kiln_queue_write(rig.queue, rig.b, 3, 1, host));
    REQUIRE_OK(kiln_queue_write_rectangle(rig.queue, rig.a, &right, host, 2, nullptr, column));
    REQUIRE_OK(kiln_queue_read_rectangle(rig.queue, rig.b, &left, host + 2, 2, nullptr, column));
    REQUIRE_OK(kiln_queue_read(rig.queue, rig.a, 2, 2, host + 4));
    REQUIRE_OK(kiln_queue_read(rig.queue, rig.a, 4, 0, nullptr));
    CHECK(kiln_queue_read(rig.queue, rig.a, 3, 2, host) == KILN_INVALID_ARGUMENT);
    CHECK(kiln_queue_write(rig.queue, rig.a, 0, 1, nullptr) == KILN_INVALID_ARGUMENT);
    REQUIRE_OK(kiln_queue_finish(rig.queue));
    CHECK(std::vector(host, host + 6) == std::vector{20, 21, 2, 4, 3, 21});
    CHECK(read_ints(rig.a) == std::vector{1, 20, 3, 21});
    CHECK(read_ints(rig.b) == std::vector{2, 9, 4, 20});
  });
}

TEST_CASE("the C API queues the commands of images") {
  for_each_rig([](Rig& rig, const Device& known) {
    if (known.image_support().formats.empty()) return skip("the device has no images");
    const uint64_t size[] = {1, 4};
    const kiln_region rows[] = {
        {{0, 0}, {1, 1}}, {{0, 1}, {1, 1}}, {{0, 2}, {1, 1}}, {{0, 3}, {1, 1}}};
    const double color[] = {5, 6, 7, 8};
    const int values[] = {9, 10, 11, 12};
    OwnedImage image;
    REQUIRE_OK(kiln_image_create(rig.device, KILN_IMAGE_2D, {KILN_RGBA, KILN_CHANNEL_I32}, size,
                                 KILN_READ_WRITE, &image.handle));
    CHECK(rig.is_device_of(kiln_image_device, image));
    CHECK(result_of<size_t>(kiln_image_size_bytes, image, &rows[1]) == 16);
    std::vector<int> all(16);
    REQUIRE_OK(kiln_queue_fill_image(rig.queue, image, nullptr, color));
    REQUIRE_OK(kiln_queue_copy_image_from_buffer(rig.queue, image, &rows[0], rig.a));
    REQUIRE_OK(kiln_queue_write_image(rig.queue, image, &rows[2], values, 16, nullptr));
    REQUIRE_OK(kiln_queue_copy_image(rig.queue, image, &rows[0], image, rows[3].origin));
    REQUIRE_OK(kiln_queue_copy_image_to_buffer(rig.queue, image, &rows[2], rig.b));
    REQUIRE_OK(kiln_queue_read_image(rig.queue, image, nullptr, all.data(), 64, nullptr));
    Freed<kiln_events> events;
    REQUIRE_OK(kiln_image_pending(image, &events.handle));
    for (size_t i = 0; i < events->count; ++i) REQUIRE_OK(kiln_event_wait(events->items[i]));
    CHECK(all == std::vector{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 1, 2, 3, 4});
    CHECK(read_ints(rig.b) == std::vector{9, 10, 11, 12});
  });
}

}  // namespace kiln::test
