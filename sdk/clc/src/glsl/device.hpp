#pragma once

#include "request.hpp"

#include <cstdint>

namespace kiln::clc::glsl {

/// What the plugin says of the Vulkan device.
struct Device {
  bool fp64;
  bool int64_atomics;
  bool shared_int64_atomics;
  bool float_atomics;
  bool double_atomics;
  bool explicit_layout;  ///< Shared memory can be seen as several types at once.
  bool lavapipe;
  bool nvidia;
  unsigned sub_group_size;  ///< Zero without sub-groups.
  std::uint32_t push_constants;
  std::uint64_t local_memory;

  explicit Device(const Request& request)
      : fp64(request.features.has("fp64")),
        int64_atomics(request.features.has("int64_atomics")),
        shared_int64_atomics(request.features.has("shared_int64_atomics")),
        float_atomics(request.features.has("float_atomics")),
        double_atomics(request.features.has("double_atomics")),
        explicit_layout(request.features.has("explicit_layout")),
        lavapipe(request.features.text("driver") == "lavapipe"),
        nvidia(request.features.text("driver") == "nvidia"),
        sub_group_size(request.features.number("subgroup_size", 0)),
        // The defaults are what Vulkan guarantees.
        push_constants(request.features.number("push_constants", 128)),
        local_memory(request.features.number("local_memory", 16384)) {}
};

}  // namespace kiln::clc::glsl
