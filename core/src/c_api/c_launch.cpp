#include <array>
#include <memory_resource>

#include "c_api/convert.hpp"

using namespace kiln::c_api;

namespace kiln::c_api {
namespace {

Argument value_from_c(const kiln_argument& from) {
  Type type = scalar_type(from.type);
  const std::size_t bytes = detail::bytes_for(from.count, size_of(type));
  if (type.known()) type = {type.scalar, static_cast<std::uint32_t>(from.count), bytes};
  return Argument::bytes({static_cast<const std::byte*>(from.data), bytes}, type);
}

std::string argument_name(size_t index) {
  return index == unnumbered ? "'argument'" : fmt::format("argument {}", index);
}

template <class T>
const T& handle_in(const kiln_argument& from, size_t index) {
  if (!is_live(from.data, T::noun)) [[unlikely]]
    refuse_handle(from.data, argument_name(index).c_str(), T::noun);
  return *static_cast<const T*>(from.data);
}

}  // namespace

Range range_from_c(const kiln_range& from) {
  if (from.dimensions < 1 || from.dimensions > 3) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("a range has 1, 2 or 3 dimensions, not {}", from.dimensions));
  }
  const auto [x, y, z] = from.global;
  Range range = from.dimensions == 1   ? Range(x)
                : from.dimensions == 2 ? Range(x, y)
                                       : Range(x, y, z);
  Size3 group{1, 1, 1};
  Size3 offset{};
  bool has_group = false;
  for (std::uint32_t i = 0; i < from.dimensions; ++i) {
    group[i] = from.group[i];
    offset[i] = from.offset[i];
    has_group = has_group || group[i] != 0;
  }
  if (has_group) range.group(group[0], group[1], group[2]);
  range.offset(offset[0], offset[1], offset[2]).local_memory(from.local_memory);
  return from.round_up != 0 ? range.round_up() : range;
}

Argument argument_from_c(const kiln_argument& from, std::size_t index) {
  if (from.kind == KILN_ARGUMENT_NULL) return nullptr;
  if (from.kind == KILN_ARGUMENT_LOCAL) {
    const Type type = scalar_type(from.type);
    return LocalMemory{detail::bytes_for(from.count, size_of(type)), type};
  }
  const auto sampler = Sampler::from_bits(from.count);
  if (from.kind == KILN_ARGUMENT_SAMPLER) return sampler;
  if (from.data == nullptr) refuse_null(argument_name(index).c_str());
  if (from.kind == KILN_ARGUMENT_BUFFER) return handle_in<kiln_buffer>(from, index).buffer;
  if (from.kind == KILN_ARGUMENT_VALUE) return value_from_c(from);
  const auto image = [&]() -> const Image& { return handle_in<kiln_image>(from, index).image; };
  if (from.kind == KILN_ARGUMENT_IMAGE) return image();
  if (from.kind == KILN_ARGUMENT_TEXTURE) return texture(image(), sampler);
  if (from.kind == KILN_ARGUMENT_SURFACE) return surface(image());
  throw Error(ErrorCode::invalid_argument,
              argument_name(index) + " was not made by a kiln_argument function");
}

}  // namespace kiln::c_api

kiln_argument kiln_argument_buffer(const kiln_buffer* buffer) {
  return {.kind = KILN_ARGUMENT_BUFFER, .data = buffer};
}

kiln_argument kiln_argument_value(kiln_type type, size_t count, const void* value) {
  return {.kind = KILN_ARGUMENT_VALUE, .type = type, .data = value, .count = count};
}

kiln_argument kiln_argument_local(size_t bytes) {
  return {.kind = KILN_ARGUMENT_LOCAL, .count = bytes};
}

kiln_argument kiln_argument_local_array(kiln_type type, size_t count) {
  return {.kind = KILN_ARGUMENT_LOCAL, .type = type, .count = count};
}

kiln_argument kiln_argument_null() { return {.kind = KILN_ARGUMENT_NULL}; }

kiln_argument kiln_argument_image(const kiln_image* image) {
  return {.kind = KILN_ARGUMENT_IMAGE, .data = image};
}

kiln_argument kiln_argument_sampler(kiln_sampler sampler) {
  return {.kind = KILN_ARGUMENT_SAMPLER, .count = sampler};
}

kiln_argument kiln_argument_texture(const kiln_image* image, kiln_sampler sampler) {
  return {.kind = KILN_ARGUMENT_TEXTURE, .data = image, .count = sampler};
}

kiln_argument kiln_argument_surface(const kiln_image* image) {
  return {.kind = KILN_ARGUMENT_SURFACE, .data = image};
}

kiln_status kiln_queue_launch(const kiln_queue* queue, const kiln_kernel* kernel,
                              const kiln_range* range, const kiln_argument* arguments,
                              size_t argument_count) {
  return guarded([&] {
    // Usual launches take no memory from the heap.
    alignas(kiln::Argument) std::array<std::byte, 32 * sizeof(kiln::Argument)> room;
    std::pmr::monotonic_buffer_resource memory(room.data(), room.size());
    std::pmr::vector<kiln::Argument> list(&memory);
    list.reserve(argument_count);
    for (size_t i = 0; i < argument_count; ++i)
      list.push_back(argument_from_c(KILN_REQUIRED(arguments)[i], i));
    KILN_REQUIRED(queue)->queue.launch_with(KILN_REQUIRED(kernel)->kernel,
                                            range_from_c(*KILN_REQUIRED(range)), list);
  });
}
