#pragma once

#include <kiln/backend/abi.h>

#include <array>
#include <kiln/image_format.hpp>

#include "loader/plugin.hpp"

namespace kiln::detail {

/// What a plugin says of an open device, beyond its `DeviceInfo`.
struct Abilities {
  bool fp16 = false;
  bool image_handles = false;
  bool records_pinned = false;
  std::array<ImageSupport, image_shapes.size()> images;
};

Abilities ask_abilities(const Plugin& plugin, kiln_abi_device* device);

}  // namespace kiln::detail
