#include <kiln/borrow.hpp>

#include "base/handle_internals.hpp"
#include "c_api/convert.hpp"

using namespace kiln::c_api;

namespace {

using kiln::detail::HandleInternals;

size_t bytes_in(kiln_type type, size_t count) {
  return kiln::detail::bytes_for(count, size_of(scalar_type(type)));
}

kiln::RawBuffer new_buffer(const kiln_device* device, kiln_type type, size_t count) {
  return KILN_REQUIRED(device)->device.allocate_bytes(bytes_in(type, count), scalar_type(type));
}

size_t element_size(const kiln_buffer* buffer) {
  return size_of(KILN_REQUIRED(buffer)->buffer.type());
}

size_t element_count(const kiln_buffer* buffer) {
  return KILN_REQUIRED(buffer)->buffer.size_bytes() / element_size(buffer);
}

kiln::RawBuffer element_range(const kiln_buffer* buffer, size_t first, size_t count) {
  const size_t total = element_count(buffer);
  if (first > total || count > total - first) {
    throw kiln::Error(
        kiln::ErrorCode::invalid_argument,
        fmt::format("{} elements from {} lie outside a buffer of {}", count, first, total));
  }
  return buffer->buffer.view_bytes(first * element_size(buffer), count * element_size(buffer));
}

/// `count` of the buffer's elements on the host.
template <class Void>
auto host_elements(const kiln_buffer* buffer, Void* data, size_t count) {
  return host_bytes(data, kiln::detail::bytes_for(count, element_size(buffer)));
}

kiln::Extent3 extent_from_c(const uint64_t* size) {
  kiln::Size3 sides{};
  std::copy_n(KILN_REQUIRED(size), sides.size(), sides.begin());
  // As `{width, height}` gives, which would otherwise move nothing and say nothing.
  if (sides[2] == 0 && sides[0] != 0 && sides[1] != 0) {
    throw kiln::Error(kiln::ErrorCode::invalid_argument,
                      "'size' has a depth of 0; a rectangle's is 1");
  }
  return sides;
}

}  // namespace

kiln_status kiln_buffer_create(const kiln_device* device, kiln_type type, size_t count,
                               kiln_buffer** buffer) {
  return giving(buffer, [&] { return make<kiln_buffer>(new_buffer(device, type, count)); });
}

kiln_status kiln_buffer_zeros(const kiln_device* device, kiln_type type, size_t count,
                              kiln_buffer** buffer) {
  return giving(buffer, [&] {
    const kiln::RawBuffer made = new_buffer(device, type, count);
    made.fill_bytes(std::array{std::byte{0}});
    return make<kiln_buffer>(made);
  });
}

kiln_status kiln_buffer_upload(const kiln_device* device, kiln_type type, size_t count,
                               const void* from, kiln_buffer** buffer) {
  return giving(buffer, [&] {
    const kiln::RawBuffer made = new_buffer(device, type, count);
    made.write_bytes(0, host_bytes(from, made.size_bytes()));
    return make<kiln_buffer>(made);
  });
}

kiln_status kiln_buffer_wrap(const kiln_device* device, kiln_type type, size_t count,
                             uint64_t handle, kiln_buffer** buffer) {
  return giving(buffer, [&] {
    const auto bytes =
        KILN_REQUIRED(device)->device.wrap_buffer<std::byte>(handle, bytes_in(type, count));
    return make<kiln_buffer>(HandleInternals::retyped(bytes, scalar_type(type)));
  });
}

kiln_status kiln_buffer_borrow(const kiln_device* device, kiln_type type, size_t count,
                               uint64_t handle, kiln_buffer** buffer) {
  return giving(buffer, [&] {
    return make<kiln_buffer>(kiln::borrow_buffer(KILN_REQUIRED(device)->device, handle,
                                                 bytes_in(type, count), scalar_type(type)));
  });
}

kiln_status kiln_buffer_view(const kiln_buffer* buffer, size_t first, size_t count,
                             kiln_buffer** view) {
  return giving(view, [&] { return make<kiln_buffer>(element_range(buffer, first, count)); });
}

kiln_status kiln_buffer_as(const kiln_buffer* buffer, const kiln_type_info* type,
                           kiln_buffer** view) {
  return giving(view, [&] {
    return make<kiln_buffer>(
        HandleInternals::retyped(KILN_REQUIRED(buffer)->buffer, type_from_c(type)));
  });
}

kiln_status kiln_buffer_get_info(const kiln_buffer* buffer, kiln_buffer_info* info) {
  return giving(info, [&] {
    const kiln::RawBuffer& held = KILN_REQUIRED(buffer)->buffer;
    return kiln_buffer_info{to_c(held.type()), held.size_bytes(), held.offset_bytes()};
  });
}

kiln_status kiln_buffer_device(const kiln_buffer* buffer, kiln_device** device) {
  return giving(device, [&] { return make<kiln_device>(KILN_REQUIRED(buffer)->buffer.device()); });
}

kiln_status kiln_buffer_native_handle(const kiln_buffer* buffer, uint64_t* handle) {
  return giving(handle, [&] { return KILN_REQUIRED(buffer)->buffer.native_handle(); });
}

kiln_status kiln_buffer_same_allocation(const kiln_buffer* buffer, const kiln_buffer* other,
                                        int* same) {
  return giving(same, [&] {
    return KILN_REQUIRED(buffer)->buffer.same_allocation(KILN_REQUIRED(other)->buffer);
  });
}

kiln_status kiln_buffer_count(const kiln_buffer* buffer, size_t* count) {
  return giving(count, [&] { return element_count(buffer); });
}

kiln_status kiln_buffer_write(const kiln_buffer* buffer, size_t first, size_t count,
                              const void* from) {
  return guarded([&] {
    element_range(buffer, first, count).write_bytes(0, host_elements(buffer, from, count));
  });
}

kiln_status kiln_queue_write(const kiln_queue* queue, const kiln_buffer* buffer, size_t first,
                             size_t count, const void* from) {
  return guarded([&] {
    const kiln::RawBuffer part = element_range(buffer, first, count);
    KILN_REQUIRED(queue)->queue.write_bytes_async(part, host_bytes(from, part.size_bytes()));
  });
}

kiln_status kiln_buffer_read(const kiln_buffer* buffer, size_t first, size_t count, void* to) {
  return guarded(
      [&] { element_range(buffer, first, count).read_bytes(0, host_elements(buffer, to, count)); });
}

kiln_status kiln_queue_read(const kiln_queue* queue, const kiln_buffer* buffer, size_t first,
                            size_t count, void* to) {
  return guarded([&] {
    const kiln::RawBuffer part = element_range(buffer, first, count);
    KILN_REQUIRED(queue)->queue.read_bytes_async(part, host_bytes(to, part.size_bytes()));
  });
}

kiln_status kiln_buffer_fill(const kiln_buffer* buffer, const void* value) {
  return guarded([&] {
    KILN_REQUIRED(buffer)->buffer.fill_bytes(host_elements(buffer, KILN_REQUIRED(value), 1));
  });
}

kiln_status kiln_queue_fill(const kiln_queue* queue, const kiln_buffer* buffer, const void* value) {
  return guarded([&] {
    KILN_REQUIRED(queue)->queue.fill_bytes(KILN_REQUIRED(buffer)->buffer,
                                           host_elements(buffer, KILN_REQUIRED(value), 1));
  });
}

kiln_status kiln_buffer_copy(const kiln_buffer* from, const kiln_buffer* to) {
  return guarded([&] { KILN_REQUIRED(from)->buffer.copy_to(KILN_REQUIRED(to)->buffer); });
}

kiln_status kiln_queue_copy(const kiln_queue* queue, const kiln_buffer* from,
                            const kiln_buffer* to) {
  return guarded([&] {
    KILN_REQUIRED(queue)->queue.copy(KILN_REQUIRED(from)->buffer, KILN_REQUIRED(to)->buffer);
  });
}

kiln_status kiln_buffer_write_rectangle(const kiln_buffer* buffer, const kiln_placement* place,
                                        const void* from, size_t count, const kiln_placement* host,
                                        const uint64_t size[3]) {
  return guarded([&] {
    KILN_REQUIRED(buffer)->buffer.write_rectangle_bytes(
        placement_from_c(place), host_elements(buffer, from, count), placement_from_c(host),
        extent_from_c(size));
  });
}

kiln_status kiln_queue_write_rectangle(const kiln_queue* queue, const kiln_buffer* buffer,
                                       const kiln_placement* place, const void* from, size_t count,
                                       const kiln_placement* host, const uint64_t size[3]) {
  return guarded([&] {
    KILN_REQUIRED(queue)->queue.write_rectangle_bytes_async(
        KILN_REQUIRED(buffer)->buffer, placement_from_c(place), host_elements(buffer, from, count),
        placement_from_c(host), extent_from_c(size));
  });
}

kiln_status kiln_buffer_read_rectangle(const kiln_buffer* buffer, const kiln_placement* place,
                                       void* to, size_t count, const kiln_placement* host,
                                       const uint64_t size[3]) {
  return guarded([&] {
    KILN_REQUIRED(buffer)->buffer.read_rectangle_bytes(placement_from_c(place),
                                                       host_elements(buffer, to, count),
                                                       placement_from_c(host), extent_from_c(size));
  });
}

kiln_status kiln_queue_read_rectangle(const kiln_queue* queue, const kiln_buffer* buffer,
                                      const kiln_placement* place, void* to, size_t count,
                                      const kiln_placement* host, const uint64_t size[3]) {
  return guarded([&] {
    KILN_REQUIRED(queue)->queue.read_rectangle_bytes_async(
        KILN_REQUIRED(buffer)->buffer, placement_from_c(place), host_elements(buffer, to, count),
        placement_from_c(host), extent_from_c(size));
  });
}

kiln_status kiln_buffer_copy_rectangle(const kiln_buffer* from, const kiln_placement* from_place,
                                       const kiln_buffer* to, const kiln_placement* to_place,
                                       const uint64_t size[3]) {
  return guarded([&] {
    KILN_REQUIRED(from)->buffer.copy_rectangle_to(placement_from_c(from_place),
                                                  KILN_REQUIRED(to)->buffer,
                                                  placement_from_c(to_place), extent_from_c(size));
  });
}

kiln_status kiln_queue_copy_rectangle(const kiln_queue* queue, const kiln_buffer* from,
                                      const kiln_placement* from_place, const kiln_buffer* to,
                                      const kiln_placement* to_place, const uint64_t size[3]) {
  return guarded([&] {
    KILN_REQUIRED(queue)->queue.copy_rectangle(
        KILN_REQUIRED(from)->buffer, placement_from_c(from_place), KILN_REQUIRED(to)->buffer,
        placement_from_c(to_place), extent_from_c(size));
  });
}

void kiln_buffer_release(kiln_buffer* buffer) { release(buffer); }

kiln_status kiln_host_buffer_create(const kiln_device* device, kiln_type type, size_t count,
                                    kiln_host_buffer** buffer) {
  return giving(buffer, [&] {
    return make<kiln_host_buffer>(
        KILN_REQUIRED(device)->device.allocate_host<std::byte>(bytes_in(type, count)), count);
  });
}

kiln_status kiln_host_buffer_data(const kiln_host_buffer* buffer, void** data) {
  return giving(data, [&] { return KILN_REQUIRED(buffer)->bytes.data(); });
}

kiln_status kiln_host_buffer_count(const kiln_host_buffer* buffer, size_t* count) {
  return giving(count, [&] { return KILN_REQUIRED(buffer)->count; });
}

void kiln_host_buffer_release(kiln_host_buffer* buffer) { release(buffer); }
