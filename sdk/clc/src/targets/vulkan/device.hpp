#pragma once

#include "request.hpp"

#include <cstdint>

namespace kiln::clc::vulkan {

enum class Driver { other, lavapipe, nvidia };

/// Throws `std::invalid_argument` for a driver whose faults this compiler cannot know.
inline Driver driver_named(const std::string& name) {
  if (name == "lavapipe") return Driver::lavapipe;
  if (name == "nvidia") return Driver::nvidia;
  if (name.empty() || name == "other") return Driver::other;
  throw std::invalid_argument("the driver '" + name +
                              "' is unknown; there are: lavapipe nvidia other");
}

/// What the plugin says of the Vulkan device.
struct Device {
  bool fp16;
  bool fp64;
  bool int64_atomics;
  bool shared_int64_atomics;
  bool float_atomics;
  bool double_atomics;
  bool explicit_layout;  ///< Shared memory can be seen as several types at once.
  Driver driver;
  bool fused_fma32;  ///< `fma` rounds once.
  bool fused_fma64;
  unsigned sub_group_size;  ///< Zero without sub-groups.
  std::uint32_t push_constants;
  std::uint64_t local_memory;
  /// The most bytes of private arrays that the driver is given for a work-item.
  std::uint64_t private_memory;

  explicit Device(const Request& request)
      : fp16(request.features.has("fp16")),
        fp64(request.features.has("fp64")),
        int64_atomics(request.features.has("int64_atomics")),
        shared_int64_atomics(request.features.has("shared_int64_atomics")),
        float_atomics(request.features.has("float_atomics")),
        double_atomics(request.features.has("double_atomics")),
        explicit_layout(request.features.has("explicit_layout")),
        driver(driver_named(request.features.text("driver"))),
        fused_fma32(driver == Driver::nvidia || request.features.has("fused_fma32")),
        fused_fma64(driver == Driver::nvidia || request.features.has("fused_fma64")),
        sub_group_size(request.features.number("subgroup_size", 0)),
        // The defaults are what Vulkan guarantees.
        push_constants(request.features.number("push_constants", 128)),
        local_memory(request.features.number("local_memory", 16384)),
        // NVIDIA 580 takes 14,400 bytes and fails at 16,000. It also needs room to spill registers.
        private_memory(driver == Driver::nvidia ? 12 << 10 : UINT64_MAX) {}

  // What some drivers give beyond Vulkan's promises. Their faults are in driver_faults/.

  /// A work-group has one cache, which coherent accesses would only go round.
  [[nodiscard]] bool group_shares_a_cache() const { return driver == Driver::nvidia; }
  [[nodiscard]] bool fills_sub_groups_across_rows() const { return driver == Driver::nvidia; }
  /// Float quotients and square roots are correctly rounded.
  [[nodiscard]] bool divides_exactly() const { return driver == Driver::lavapipe; }
  /// The reciprocal of a float is within 1 ULP, so a product with it is as good as a quotient.
  [[nodiscard]] bool has_close_reciprocals() const { return driver == Driver::nvidia; }
  [[nodiscard]] bool divides_doubles_exactly() const { return driver != Driver::other; }
  /// A float out of range converts to the nearest integer, as on every GPU.
  [[nodiscard]] bool saturates_floats() const { return driver != Driver::lavapipe; }
};

}  // namespace kiln::clc::vulkan
