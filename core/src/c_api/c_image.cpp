#include "c_api/convert.hpp"

using namespace kiln::c_api;

namespace {

static_assert(static_cast<int>(kiln::ImageShape::image3d) == KILN_IMAGE_3D &&
              static_cast<int>(kiln::ImageAccess::read_write) == KILN_READ_WRITE &&
              static_cast<int>(kiln::ChannelOrder::bgra) == KILN_BGRA &&
              static_cast<int>(kiln::ChannelType::unorm16) == KILN_CHANNEL_UNORM16 &&
              static_cast<int>(kiln::ChannelType::f32) == KILN_CHANNEL_F32);

kiln::ImageFormat format_from_c(kiln_image_format format) {
  return {static_cast<kiln::ChannelOrder>(format.order),
          static_cast<kiln::ChannelType>(format.type)};
}

kiln_image_format format_to_c(const kiln::ImageFormat& format) {
  return {static_cast<kiln_channel_order>(format.order),
          static_cast<kiln_channel_type>(format.type)};
}

const kiln::ImageSupport& support_of(const kiln_device* device, kiln_image_shape shape) {
  return KILN_REQUIRED(device)->device.image_support(static_cast<kiln::ImageShape>(shape));
}

/// The numbers for the shape's coordinates, and `otherwise` for the rest.
kiln::Size3 coordinates_from_c(kiln::ImageShape shape, const uint64_t* numbers,
                               std::uint64_t otherwise) {
  kiln::Size3 all{otherwise, otherwise, otherwise};
  if (numbers != nullptr) std::copy_n(numbers, info(shape).coordinates, all.begin());
  return all;
}

kiln::Region region_from_c(const kiln_image* image, const kiln_region* region) {
  const kiln::ImageShape shape = KILN_REQUIRED(image)->image.shape();
  if (region == nullptr) return {};
  return {coordinates_from_c(shape, region->origin, 0), coordinates_from_c(shape, region->size, 1)};
}

kiln::Color color_from_c(const double* color) {
  kiln::Color channels{};
  std::copy_n(KILN_REQUIRED(color), channels.size(), channels.begin());
  return channels;
}

kiln::Offset3 origin_from_c(const kiln_image* to, const uint64_t* origin) {
  return coordinates_from_c(KILN_REQUIRED(to)->image.shape(), origin, 0);
}

}  // namespace

kiln_status kiln_image_shape_get_info(kiln_image_shape shape, kiln_image_shape_info* info) {
  return giving(info, [&] {
    const auto& row = kiln::info(enum_from_c(shape, kiln::ImageShape::image3d, "kiln_image_shape"));
    return kiln_image_shape_info{literal(row.name), row.coordinates, row.is_array};
  });
}

kiln_status kiln_image_format_get_info(kiln_image_format format, kiln_image_format_info* info) {
  return giving(info, [&] {
    const kiln::ImageFormat known = format_from_c(format);
    if (known.texel_bytes() == 0) {
      throw kiln::Error(
          kiln::ErrorCode::invalid_argument,
          fmt::format("{:#x} and {:#x} are not a kiln_channel_order and a kiln_channel_type",
                      +format.order, +format.type));
    }
    const kiln::ChannelTypeInfo type = kiln::info(known.type);
    return kiln_image_format_info{literal(kiln::info(known.order).name),
                                  literal(type.name),
                                  static_cast<kiln_type>(type.scalar),
                                  known.channels(),
                                  type.normalized,
                                  known.is_integer()};
  });
}

kiln_status kiln_image_type_parse(const char* type_name, kiln_image_type* type) {
  return giving(type, [&] {
    const auto read = kiln::parse_image_type(KILN_REQUIRED(type_name));
    if (!read) {
      throw kiln::Error(kiln::ErrorCode::not_found,
                        fmt::format("'{}' is not the type of an image", type_name));
    }
    return kiln_image_type{static_cast<kiln_image_shape>(read->shape),
                           static_cast<kiln_image_access>(read->access)};
  });
}

kiln_status kiln_device_image_format_count(const kiln_device* device, kiln_image_shape shape,
                                           size_t* count) {
  return giving(count, [&] { return support_of(device, shape).formats.size(); });
}

kiln_status kiln_device_image_format(const kiln_device* device, kiln_image_shape shape,
                                     size_t index, kiln_supported_format* format) {
  return giving(format, [&]() -> kiln_supported_format {
    const auto& formats = support_of(device, shape).formats;
    if (index < formats.size())
      return {format_to_c(formats[index].format), formats[index].accesses};
    throw kiln::Error(
        kiln::ErrorCode::not_found,
        fmt::format("there is no format {}: the device has {}", index, formats.size()));
  });
}

kiln_status kiln_device_image_limits(const kiln_device* device, kiln_image_shape shape,
                                     kiln_image_limits* limits) {
  return giving(limits, [&]() -> kiln_image_limits {
    const kiln::ImageSupport& support = support_of(device, shape);
    const auto [x, y, z] = support.max_size;
    return {{x, y, z}, support.buffer_alignment};
  });
}

kiln_status kiln_image_create(const kiln_device* device, kiln_image_shape shape,
                              kiln_image_format format, const uint64_t* size,
                              kiln_image_access access, kiln_image** image) {
  return giving(image, [&] {
    support_of(device, shape);  // Refuses a number that is no shape.
    const auto known = static_cast<kiln::ImageShape>(shape);
    return make<kiln_image>(device->device.create_image(
        known, format_from_c(format), coordinates_from_c(known, KILN_REQUIRED(size), 1),
        static_cast<kiln::ImageAccess>(access)));
  });
}

kiln_status kiln_image_create_on_buffer(const kiln_buffer* buffer, kiln_image_format format,
                                        kiln_image_access access, kiln_image** image) {
  return giving(image, [&] {
    const kiln::RawBuffer& texels = KILN_REQUIRED(buffer)->buffer;
    return make<kiln_image>(texels.device().create_image(texels, format_from_c(format),
                                                         static_cast<kiln::ImageAccess>(access)));
  });
}

kiln_status kiln_image_get_info(const kiln_image* image, kiln_image_info* info) {
  return giving(info, [&]() -> kiln_image_info {
    const kiln::Image& held = KILN_REQUIRED(image)->image;
    return {static_cast<kiln_image_shape>(held.shape()),
            format_to_c(held.format()),
            static_cast<kiln_image_access>(held.access()),
            {held.width(), held.height(), held.depth()},
            held.format().texel_bytes()};
  });
}

kiln_status kiln_image_device(const kiln_image* image, kiln_device** device) {
  return giving(device, [&] { return make<kiln_device>(KILN_REQUIRED(image)->image.device()); });
}

kiln_status kiln_image_size_bytes(const kiln_image* image, const kiln_region* region,
                                  size_t* bytes) {
  return giving(
      bytes, [&] { return KILN_REQUIRED(image)->image.size_bytes(region_from_c(image, region)); });
}

kiln_status kiln_image_write(const kiln_image* image, const kiln_region* region, const void* from,
                             size_t bytes, const kiln_placement* host) {
  return guarded([&] {
    KILN_REQUIRED(image)->image.write_bytes(host_bytes(from, bytes), region_from_c(image, region),
                                            placement_from_c(host));
  });
}

kiln_status kiln_queue_write_image(const kiln_queue* queue, const kiln_image* image,
                                   const kiln_region* region, const void* from, size_t bytes,
                                   const kiln_placement* host) {
  return guarded([&] {
    KILN_REQUIRED(queue)->queue.write_image_bytes_async(
        KILN_REQUIRED(image)->image, host_bytes(from, bytes), region_from_c(image, region),
        placement_from_c(host));
  });
}

kiln_status kiln_image_read(const kiln_image* image, const kiln_region* region, void* to,
                            size_t bytes, const kiln_placement* host) {
  return guarded([&] {
    KILN_REQUIRED(image)->image.read_bytes(host_bytes(to, bytes), region_from_c(image, region),
                                           placement_from_c(host));
  });
}

kiln_status kiln_queue_read_image(const kiln_queue* queue, const kiln_image* image,
                                  const kiln_region* region, void* to, size_t bytes,
                                  const kiln_placement* host) {
  return guarded([&] {
    KILN_REQUIRED(queue)->queue.read_image_bytes_async(
        KILN_REQUIRED(image)->image, host_bytes(to, bytes), region_from_c(image, region),
        placement_from_c(host));
  });
}

kiln_status kiln_image_fill(const kiln_image* image, const kiln_region* region,
                            const double color[4]) {
  return guarded(
      [&] { KILN_REQUIRED(image)->image.fill(color_from_c(color), region_from_c(image, region)); });
}

kiln_status kiln_queue_fill_image(const kiln_queue* queue, const kiln_image* image,
                                  const kiln_region* region, const double color[4]) {
  return guarded([&] {
    KILN_REQUIRED(queue)->queue.fill_image(KILN_REQUIRED(image)->image, color_from_c(color),
                                           region_from_c(image, region));
  });
}

kiln_status kiln_image_copy(const kiln_image* from, const kiln_region* region, const kiln_image* to,
                            const uint64_t* to_origin) {
  return guarded([&] {
    KILN_REQUIRED(from)->image.copy_to(KILN_REQUIRED(to)->image, region_from_c(from, region),
                                       origin_from_c(to, to_origin));
  });
}

kiln_status kiln_queue_copy_image(const kiln_queue* queue, const kiln_image* from,
                                  const kiln_region* region, const kiln_image* to,
                                  const uint64_t* to_origin) {
  return guarded([&] {
    const kiln::Region part = region_from_c(KILN_REQUIRED(from), region);
    KILN_REQUIRED(queue)->queue.copy_image(from->image, KILN_REQUIRED(to)->image, part,
                                           origin_from_c(to, to_origin));
  });
}

kiln_status kiln_image_copy_to_buffer(const kiln_image* image, const kiln_region* region,
                                      const kiln_buffer* to) {
  return guarded([&] {
    KILN_REQUIRED(image)->image.copy_to(KILN_REQUIRED(to)->buffer, region_from_c(image, region));
  });
}

kiln_status kiln_queue_copy_image_to_buffer(const kiln_queue* queue, const kiln_image* image,
                                            const kiln_region* region, const kiln_buffer* to) {
  return guarded([&] {
    KILN_REQUIRED(queue)->queue.copy_from_image(
        KILN_REQUIRED(image)->image, KILN_REQUIRED(to)->buffer, region_from_c(image, region));
  });
}

kiln_status kiln_image_copy_from_buffer(const kiln_image* image, const kiln_region* region,
                                        const kiln_buffer* from) {
  return guarded([&] {
    KILN_REQUIRED(image)->image.copy_from(KILN_REQUIRED(from)->buffer,
                                          region_from_c(image, region));
  });
}

kiln_status kiln_queue_copy_image_from_buffer(const kiln_queue* queue, const kiln_image* image,
                                              const kiln_region* region, const kiln_buffer* from) {
  return guarded([&] {
    KILN_REQUIRED(queue)->queue.copy_to_image(
        KILN_REQUIRED(from)->buffer, KILN_REQUIRED(image)->image, region_from_c(image, region));
  });
}

void kiln_image_release(kiln_image* image) { release(image); }
