#include "host_bytes.hpp"
#include "module.hpp"

namespace kiln::python {
namespace {

/// An origin and a size.
using Texels = std::pair<Size3, Size3>;
/// A channel order and a channel type, by their names.
using FormatNames = std::pair<std::string_view, std::string_view>;

Region region_of(const Texels& texels) { return {texels.first, texels.second}; }

/// Python has checked the names. The core refuses the zero that any other gives.
ImageFormat format_of(const FormatNames& names) {
  ImageFormat format{ChannelOrder{}, ChannelType{}};
  for (const ChannelOrderInfo& row : channel_orders) {
    if (row.name == names.first) format.order = row.order;
  }
  for (const ChannelTypeInfo& row : channel_types) {
    if (row.name == names.second) format.type = row.type;
  }
  return format;
}

py::tuple support_of(const Device& device, std::uint32_t shape) {
  const ImageSupport support =
      call_unlocked([&] { return device.image_support(ImageShape{shape}); });
  py::dict formats;
  for (const auto& [format, accesses] : support.formats) formats[text(format.name())] = accesses;
  return py::make_tuple(formats, support.max_size, support.buffer_alignment);
}

/// On the queue; with none, it blocks.
using OptionalQueue = const std::optional<Queue>&;

template <class From, class To, class Copy>
void copy_blocking(const From& from, const To& to, const Copy& copy) {
  const Unlocked unlocked;
  unlocked.await(pending(from));
  unlocked.await(pending(to));
  copy();
}

void bind_image_commands(py::module_& module) {
  module.def("read_image", [](OptionalQueue queue, const Image& from, const Texels& texels,
                              WritableHostBytes to) {
    queue ? call_unlocked([&] { queue->read_image_bytes_async(from, to, region_of(texels)); })
          : blocking(from, [&] { from.read_bytes(to, region_of(texels)); });
  });
  module.def("write_image", [](OptionalQueue queue, const Image& to, const Texels& texels,
                               HostBytes from) {
    queue ? call_unlocked([&] { queue->write_image_bytes_async(to, from, region_of(texels)); })
          : blocking(to, [&] { to.write_bytes(from, region_of(texels)); });
  });
  module.def("fill_image",
             [](OptionalQueue queue, const Image& to, const Texels& texels, const Color& color) {
               queue ? call_unlocked([&] { queue->fill_image(to, color, region_of(texels)); })
                     : blocking(to, [&] { to.fill(color, region_of(texels)); });
             });
  module.def("copy_image", [](OptionalQueue queue, const Image& from, const Texels& texels,
                              const Image& to, const Size3& origin) {
    queue ? call_unlocked([&] { queue->copy_image(from, to, region_of(texels), origin); })
          : copy_blocking(from, to, [&] { from.copy_to(to, region_of(texels), origin); });
  });
  module.def("copy_from_image",
             [](OptionalQueue queue, const Image& from, const Texels& texels, const RawBuffer& to) {
               queue ? call_unlocked([&] { queue->copy_from_image(from, to, region_of(texels)); })
                     : copy_blocking(from, to, [&] { from.copy_to(to, region_of(texels)); });
             });
  module.def("copy_to_image",
             [](OptionalQueue queue, const Image& to, const Texels& texels, const RawBuffer& from) {
               queue ? call_unlocked([&] { queue->copy_to_image(from, to, region_of(texels)); })
                     : copy_blocking(from, to, [&] { to.copy_from(from, region_of(texels)); });
             });
}

}  // namespace

void bind_images(py::module_& module) {
  define_handle<Image>(module);
  module.def("image_support", support_of);
  module.def(
      "create_image",
      [](const Device& device, std::uint32_t shape, const FormatNames& format, const Size3& size,
         std::uint32_t access) {
        return device.create_image(ImageShape{shape}, format_of(format), size, ImageAccess{access});
      },
      without_gil);
  module.def(
      "image_on_buffer",
      [](const Device& device, const RawBuffer& texels, const FormatNames& format,
         std::uint32_t access) {
        return device.create_image(texels, format_of(format), ImageAccess{access});
      },
      without_gil);
  module.def("image_size", &Image::size);
  bind_image_commands(module);

  module.def("image_argument", [](const Image& image) { return prepare(image); });
  module.def("sampler_argument",
             [](std::uint32_t bits) { return prepare(Sampler::from_bits(bits)); });
  module.def("object_argument", [](const Image& image, std::optional<std::uint32_t> sampler) {
    const auto owner = std::make_shared<const Image>(image);
    return PreparedArgument{
        owner, sampler ? texture(*owner, Sampler::from_bits(*sampler)) : surface(*owner)};
  });
}

}  // namespace kiln::python
