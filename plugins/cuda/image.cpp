#include "image.hpp"

#include "buffer.hpp"
#include "device_info.hpp"

namespace kiln::cuda {
namespace {

/// In the order of `PtxImage::filtered`.
constexpr std::array filtered_modes{Addressing::clamp_to_edge, Addressing::clamp,
                                    Addressing::repeat, Addressing::mirrored_repeat};

CUarray_format array_format(Scalar scalar) {
  switch (scalar) {
    case Scalar::i8:
      return CU_AD_FORMAT_SIGNED_INT8;
    case Scalar::u8:
      return CU_AD_FORMAT_UNSIGNED_INT8;
    case Scalar::i16:
      return CU_AD_FORMAT_SIGNED_INT16;
    case Scalar::u16:
      return CU_AD_FORMAT_UNSIGNED_INT16;
    case Scalar::i32:
      return CU_AD_FORMAT_SIGNED_INT32;
    case Scalar::u32:
      return CU_AD_FORMAT_UNSIGNED_INT32;
    case Scalar::f16:
      return CU_AD_FORMAT_HALF;
    default:
      return CU_AD_FORMAT_FLOAT;
  }
}

CUaddress_mode address_mode(Addressing addressing) {
  switch (addressing) {
    case Addressing::clamp:
      return CU_TR_ADDRESS_MODE_BORDER;
    case Addressing::repeat:
      return CU_TR_ADDRESS_MODE_WRAP;
    case Addressing::mirrored_repeat:
      return CU_TR_ADDRESS_MODE_MIRROR;
    default:
      return CU_TR_ADDRESS_MODE_CLAMP;
  }
}

bool is_written(const backend::ImageInfo& image) {
  return image.accesses != static_cast<std::uint32_t>(ImageAccess::read_only);
}

/// Layers are always the depth, in CUDA's descriptor as in `ImageFacts`.
Size3 with_layers_last(const backend::ImageInfo& image) {
  return image.shape == ImageShape::image1d_array ? Size3{image.size[0], 1, image.size[1]}
                                                  : image.size;
}

CUDA_ARRAY3D_DESCRIPTOR describe_array(const backend::ImageInfo& image) {
  const ImageShapeInfo& shape = info(image.shape);
  const std::uint32_t axes = shape.coordinates - (shape.is_array ? 1 : 0);
  const Size3 size = with_layers_last(image);
  return {.Width = size[0],
          .Height = axes >= 2 ? size[1] : 0,
          .Depth = axes == 3 || shape.is_array ? size[2] : 0,
          .Format = array_format(image.format.scalar()),
          .NumChannels = image.format.channels(),
          .Flags = (shape.is_array ? CUDA_ARRAY3D_LAYERED : 0U) |
                   (is_written(image) ? CUDA_ARRAY3D_SURFACE_LDST : 0U)};
}

}  // namespace

ImageSupport image_support_of(CUdevice device, ImageShape shape) {
  const auto attribute = [&](CUdevice_attribute which) -> std::uint64_t {
    return device_attribute(device, which);
  };
#define KILN_LIMIT(name)                                         \
  std::min(attribute(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE##name), \
           attribute(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE##name))
  // The driver gives the most for any format; every GPU has 2^27 for the widest.
  const std::uint64_t linear = std::min<std::uint64_t>(
      attribute(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH), 1 << 27);
  const std::array<Size3, image_shapes.size()> limits{{
      {KILN_LIMIT(1D_WIDTH), 1, 1},
      {linear, 1, 1},
      {KILN_LIMIT(1D_LAYERED_WIDTH), KILN_LIMIT(1D_LAYERED_LAYERS), 1},
      {KILN_LIMIT(2D_WIDTH), KILN_LIMIT(2D_HEIGHT), 1},
      {KILN_LIMIT(2D_LAYERED_WIDTH), KILN_LIMIT(2D_LAYERED_HEIGHT), KILN_LIMIT(2D_LAYERED_LAYERS)},
      {KILN_LIMIT(3D_WIDTH), KILN_LIMIT(3D_HEIGHT), KILN_LIMIT(3D_DEPTH)},
  }};
#undef KILN_LIMIT

  ImageSupport support{.max_size = limits.at(static_cast<std::size_t>(shape)),
                       .buffer_alignment = attribute(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT)};
  for (const ChannelOrderInfo& order : channel_orders) {
    for (const ChannelTypeInfo& type : channel_types) {
      // OpenCL defines no wider BGRA.
      if (order.order == ChannelOrder::bgra && info(type.scalar).size != 1) continue;
      support.formats.push_back({{order.order, type.type},
                                 KILN_ABI_READ_ONLY | KILN_ABI_WRITE_ONLY | KILN_ABI_READ_WRITE});
    }
  }
  return support;
}

Image::Image(CUcontext context, const backend::ImageInfo& wanted)
    : context_(context), shape_(wanted.shape), format_(wanted.format) {
  if (shape_ == ImageShape::image1d_buffer) {
    argument_.surface = address_of(*wanted.buffer) + wanted.offset;
    resource_.resType = CU_RESOURCE_TYPE_LINEAR;
    resource_.res.linear = {argument_.surface, array_format(format_.scalar()), format_.channels(),
                            wanted.size[0] * format_.texel_bytes()};
  } else {
    const CUDA_ARRAY3D_DESCRIPTOR descriptor = describe_array(wanted);
    array_.emplace(context, api.cuArrayDestroy, "cuArray3DCreate",
                   [&](CUarray* made) { return api.cuArray3DCreate(made, &descriptor); });
    resource_.resType = CU_RESOURCE_TYPE_ARRAY;
    resource_.res.array.hArray = array();
    if (is_written(wanted)) {
      surface_.emplace(
          context, api.cuSurfObjectDestroy, "cuSurfObjectCreate",
          [&](CUsurfObject* made) { return api.cuSurfObjectCreate(made, &resource_); });
    }
    argument_.surface = surface();
  }

  std::ranges::copy(with_layers_last(wanted), argument_.facts.size.begin());
  argument_.facts.format =
      static_cast<std::uint32_t>(format_.order) << 16 | static_cast<std::uint32_t>(format_.type);
  argument_.channels = format_.channels();
  argument_.channel_bytes = info(format_.scalar()).size;
  argument_.exact = texture(Sampler(Addressing::clamp_to_edge));
  const bool can_filter = has_array() && !format_.is_integer();
  std::ranges::transform(filtered_modes, argument_.filtered.begin(), [&](Addressing mode) {
    return can_filter ? texture(Sampler(mode, Filter::linear, CoordinateUnit::normalized))
                      : argument_.exact;
  });
}

CUtexObject Image::texture(Sampler sampler) {
  const auto create = [&](CUtexObject* made) {
    CUDA_TEXTURE_DESC descriptor{};
    std::ranges::fill(descriptor.addressMode, address_mode(sampler.addressing()));
    // The hardware reads a 1-D image as the top edge of a 2-D one, which is half in the border.
    if (shape_ == ImageShape::image1d) descriptor.addressMode[1] = CU_TR_ADDRESS_MODE_CLAMP;
    descriptor.filterMode =
        sampler.filter() == Filter::linear ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
    if (sampler.normalized()) descriptor.flags |= CU_TRSF_NORMALIZED_COORDINATES;
    if (format_.is_integer()) descriptor.flags |= CU_TRSF_READ_AS_INTEGER;
    return api.cuTexObjectCreate(made, &resource_, &descriptor, nullptr);
  };
  const std::scoped_lock lock(mutex_);
  return textures_
      .try_emplace(sampler.bits(), context_, api.cuTexObjectDestroy, "cuTexObjectCreate", create)
      .first->second.get();
}

}  // namespace kiln::cuda
