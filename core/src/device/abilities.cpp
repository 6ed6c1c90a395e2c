#include "device/abilities.hpp"

#include <kiln/backend/convert.hpp>
#include <span>

namespace kiln::detail {
namespace {

void take_image_support(void* context, const kiln_abi_image_format* formats, std::size_t count,
                        const std::uint64_t* max_size, std::uint64_t buffer_alignment) noexcept {
  auto& support = *static_cast<ImageSupport*>(context);
  for (const kiln_abi_image_format& abi : std::span(formats, count)) {
    const SupportedFormat row = backend::from_abi(abi);
    if (row.format.texel_bytes() != 0 && row.accesses != 0) support.formats.push_back(row);
  }
  std::ranges::sort(support.formats, {}, [](const SupportedFormat& row) {
    return std::pair(row.format.order, row.format.type);
  });
  std::copy_n(max_size, 3, support.max_size.begin());
  support.buffer_alignment = std::max<std::uint64_t>(buffer_alignment, 1);
}

}  // namespace

Abilities ask_abilities(const Plugin& plugin, kiln_abi_device* device) {
  Abilities abilities;
  std::uint64_t bits = 0;
  if (plugin.call_optional(&kiln_abi_plugin::device_abilities, device, &bits)) {
    abilities.fp16 = (bits & KILN_ABI_ABILITY_FP16) != 0;
    abilities.image_handles = (bits & KILN_ABI_ABILITY_IMAGE_HANDLES) != 0;
    abilities.records_pinned = (bits & KILN_ABI_ABILITY_RECORDS_PINNED) != 0;
  }
  for (std::uint32_t shape = 0; shape < abilities.images.size(); ++shape) {
    const kiln_abi_image_sink sink{&abilities.images[shape], take_image_support};
    static_cast<void>(plugin.call_optional(&kiln_abi_plugin::image_support, device, shape, &sink));
  }
  return abilities;
}

}  // namespace kiln::detail
