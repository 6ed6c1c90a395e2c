#include <fmt/format.h>

#include "c_api/handles.hpp"

using kiln::c_api::giving;
using kiln::c_api::guarded;

namespace kiln::c_api {

static_assert(static_cast<int>(Scalar::i8) == KILN_I8 && static_cast<int>(Scalar::f64) == KILN_F64);

Type scalar_type(kiln_type type) {
  const auto index = static_cast<std::size_t>(type);
  if (index >= scalars.size()) {
    throw Error(ErrorCode::invalid_argument, fmt::format("{} is not a kiln_type", index));
  }
  return type == KILN_BYTE ? Type{} : Type::of(static_cast<Scalar>(type));
}

}  // namespace kiln::c_api

namespace {

kiln_buffer new_buffer(const kiln_device* device, kiln_type type, size_t count) {
  const kiln::Type element = kiln::c_api::scalar_type(type);
  const std::size_t size = kiln::c_api::size_of(element);
  return {
      KILN_REQUIRED(device)->device.allocate_bytes(kiln::detail::bytes_for(count, size), element),
      size};
}

size_t element_count(const kiln_buffer* buffer) {
  return KILN_REQUIRED(buffer)->buffer.size_bytes() / buffer->element_size;
}

kiln::RawBuffer element_range(const kiln_buffer* buffer, size_t first, size_t count) {
  const size_t total = element_count(buffer);
  if (first > total || count > total - first) {
    throw kiln::Error(
        kiln::ErrorCode::invalid_argument,
        fmt::format("{} elements from {} lie outside a buffer of {}", count, first, total));
  }
  return buffer->buffer.view_bytes(first * buffer->element_size, count * buffer->element_size);
}

void write_whole(const kiln::RawBuffer& to, const void* from) {
  if (to.empty()) return;
  to.write_bytes(0, {static_cast<const std::byte*>(KILN_REQUIRED(from)), to.size_bytes()});
}

}  // namespace

kiln_status kiln_buffer_create(const kiln_device* device, kiln_type type, size_t count,
                               kiln_buffer** buffer) {
  return giving(buffer, [&] { return new kiln_buffer(new_buffer(device, type, count)); });
}

kiln_status kiln_buffer_upload(const kiln_device* device, kiln_type type, size_t count,
                               const void* from, kiln_buffer** buffer) {
  return giving(buffer, [&] {
    const kiln_buffer made = new_buffer(device, type, count);
    write_whole(made.buffer, from);
    return new kiln_buffer(made);
  });
}

kiln_status kiln_buffer_view(const kiln_buffer* buffer, size_t first, size_t count,
                             kiln_buffer** view) {
  return giving(view, [&] {
    return new kiln_buffer{element_range(buffer, first, count), buffer->element_size};
  });
}

kiln_status kiln_buffer_count(const kiln_buffer* buffer, size_t* count) {
  return giving(count, [&] { return element_count(buffer); });
}

kiln_status kiln_buffer_write(const kiln_buffer* buffer, size_t first, size_t count,
                              const void* from) {
  return guarded([&] { write_whole(element_range(buffer, first, count), from); });
}

kiln_status kiln_buffer_read(const kiln_buffer* buffer, size_t first, size_t count, void* to) {
  return guarded([&] {
    const kiln::RawBuffer part = element_range(buffer, first, count);
    if (part.empty()) return;
    part.read_bytes(0, {static_cast<std::byte*>(KILN_REQUIRED(to)), part.size_bytes()});
  });
}

kiln_status kiln_buffer_fill(const kiln_buffer* buffer, const void* value) {
  return guarded([&] {
    const size_t size = KILN_REQUIRED(buffer)->element_size;
    buffer->buffer.fill_bytes({static_cast<const std::byte*>(KILN_REQUIRED(value)), size});
  });
}

kiln_status kiln_buffer_copy(const kiln_buffer* from, const kiln_buffer* to) {
  return guarded([&] { KILN_REQUIRED(from)->buffer.copy_to(KILN_REQUIRED(to)->buffer); });
}

void kiln_buffer_release(kiln_buffer* buffer) { delete buffer; }
