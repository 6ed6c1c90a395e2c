#include "c_support.hpp"

namespace kiln::test {

TEST_CASE("the C API describes a device as the C++ one does") {
  for_each_rig([](Rig& rig, const Device& known) {
    const char* backend = known.info().backend.c_str();
    Owned<kiln_device_list, kiln_device_list_release> list;
    REQUIRE_OK(kiln_device_list_create_of(&backend, 1, &list.handle));
    const size_t last = result_of<size_t>(kiln_device_list_count, list) - 1;
    CHECK(result_of<const kiln_device_info*>(kiln_device_list_get, list, last)->backend ==
          known.info().backend);

    const auto* info = result_of<const kiln_device_info*>(kiln_device_get_info, rig.device);
    CHECK(info->uuid == known.info().uuid);
    CHECK(info->target == known.info().target);
    CHECK(texts(info->languages) == known.info().languages);
    CHECK(info->sub_group_size == known.info().sub_group_size);
    CHECK(std::to_array(info->max_group_extent) == known.info().max_group_extent);
    CHECK(info->int64_atomics == known.info().int64_atomics);
    for (int which = 0; which <= KILN_FACT_KERNEL_TIME_LIMIT; ++which) {
      const std::optional<std::uint64_t> fact = known.fact(DeviceFact(which));
      uint64_t value = 1;
      CHECK(kiln_device_fact(rig.device, kiln_fact(which), &value) ==
            (fact ? KILN_OK : KILN_NOT_FOUND));
      CHECK(value == fact.value_or(0));
    }
    CHECK(rig.is_device_of(kiln_queue_device, rig.queue));
    CHECK(rig.is_device_of(kiln_buffer_device, rig.a));
    CHECK(rig.is_device_of(kiln_program_device, rig.program));
  });
  Freed<char> name;
  CHECK(kiln_plugin_load((TempFolder() / "kiln-absent.so").c_str(), &name.handle) ==
        KILN_UNAVAILABLE);
}

TEST_CASE("the C API shows and bounds the pool") {
  for_each_rig([](Rig& rig, const Device& known) {
    const auto held_after_a_buffer = [&] {
      kiln_buffer_release(result_of<kiln_buffer*>(kiln_buffer_create, rig.device, KILN_U8, 4096));
      return result_of<kiln_pool_stats>(kiln_device_pool_stats, rig.device).held_bytes;
    };
    CHECK(held_after_a_buffer() >= 4096);
    REQUIRE_OK(kiln_device_trim_pool(rig.device, 0));
    CHECK(known.pool_stats().held_bytes == 0);
    REQUIRE_OK(kiln_device_set_pool_limit(rig.device, 0));
    CHECK(held_after_a_buffer() == 0);
    known.set_pool_limit(known.info().memory / 8);
  });
}

TEST_CASE("a buffer from C may hold vectors and structs") {
  for_each_rig([](Rig& rig, const Device&) {
    const kiln_type_info pair{KILN_BYTE, 0, 8};
    OwnedBuffer pairs;
    OwnedBuffer second;
    for (const kiln_type_info wrong :
         {kiln_type_info{KILN_BYTE, 0, 12}, {KILN_I32, 2, 4}, {KILN_BYTE, 1, 4}}) {
      CHECK(kiln_buffer_as(rig.a, &wrong, &pairs.handle) == KILN_INVALID_ARGUMENT);
    }
    REQUIRE_OK(kiln_buffer_as(rig.a, &pair, &pairs.handle));
    REQUIRE_OK(kiln_buffer_view(pairs, 1, 1, &second.handle));
    const auto info = result_of<kiln_buffer_info>(kiln_buffer_get_info, second);
    CHECK((info.type.size == 8 && info.bytes == 8 && info.offset_bytes == 8));
    CHECK(result_of<int>(kiln_buffer_same_allocation, second, rig.a) == 1);
    CHECK(result_of<int>(kiln_buffer_same_allocation, second, rig.b) == 0);
    REQUIRE_OK(kiln_buffer_fill(second, std::array{8, 9}.data()));
    CHECK(read_ints(rig.a) == std::vector{1, 2, 8, 9});
    CHECK(Rig::launch(rig.queue, rig.add, pairs, 1) == KILN_INVALID_ARGUMENT);
    CHECK_CONTAINS(kiln_last_error(), "struct of 8 bytes");
  });
}

TEST_CASE("the C API gives native handles, and wraps them") {
  for_each_rig([](Rig& rig, const Device& known) {
    const auto id = result_of<uint64_t>(kiln_device_native_handle, rig.device);
    const auto context = result_of<uint64_t>(kiln_device_native_context, rig.device);
    const auto stream = result_of<uint64_t>(kiln_queue_native_handle, rig.queue);
    const auto memory = result_of<uint64_t>(kiln_buffer_native_handle, rig.a);
    CHECK(id == known.native_handle());
    CHECK(context == known.native_context());
    CHECK(stream == known.queue().native_handle());

    OwnedDevice device;
    OwnedQueue queue;
    OwnedBuffer buffer;
    const kiln_status wrapped =
        kiln_device_wrap(known.info().backend.c_str(), id, context, &device.handle);
    if (known.info().backend == "spirv") {
      CHECK(wrapped == KILN_UNSUPPORTED);
      return;
    }
    REQUIRE_OK(wrapped);
    CHECK(result_of<int>(kiln_device_equal, device, rig.device) == 0);
    REQUIRE_OK(kiln_queue_wrap(device, stream, &queue.handle));
    REQUIRE_OK(kiln_buffer_wrap(device, KILN_I32, 3, memory, &buffer.handle));
    REQUIRE_OK(kiln_queue_fill(queue, buffer, std::array{7}.data()));
    REQUIRE_OK(kiln_device_finish(device));
    CHECK(read_ints(rig.a) == std::vector{7, 7, 7, 4});
  });
}

TEST_CASE("the C API borrows another library's memory and queue") {
  for_each_rig([](Rig& rig, const Device& known) {
    OwnedQueue theirs;
    REQUIRE_OK(kiln_queue_create(rig.device, &theirs.handle));
    const auto stream = result_of<uint64_t>(kiln_queue_native_handle, theirs);
    const auto memory = result_of<uint64_t>(kiln_buffer_native_handle, rig.a);
    OwnedBuffer borrowed;
    const kiln_status status =
        kiln_buffer_borrow(rig.device, KILN_I32, 4, memory, &borrowed.handle);
    if (known.info().backend == "spirv") {
      CHECK(status == KILN_UNSUPPORTED);
      return;
    }
    REQUIRE_OK(status);

    OwnedEvent filled;
    OwnedEvent added;
    REQUIRE_OK(kiln_queue_fill(theirs, rig.a, std::array{7}.data()));
    REQUIRE_OK(kiln_native_queue_mark(rig.device, stream, &filled.handle));
    REQUIRE_OK(kiln_queue_wait(rig.queue, filled));
    REQUIRE_OK(Rig::launch(rig.queue, rig.add, borrowed, 2));
    REQUIRE_OK(kiln_queue_mark(rig.queue, &added.handle));
    REQUIRE_OK(kiln_native_queue_hold(stream, added));
    REQUIRE_OK(kiln_queue_copy(theirs, rig.a, rig.b));
    CHECK(read_ints(rig.b) == std::vector{9, 9, 9, 9});
  });
}

}  // namespace kiln::test
