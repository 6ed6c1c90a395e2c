#include "shape.hpp"

#include <algorithm>

namespace kiln::algorithms {
namespace {

/// It lacks ballots and fences for the device, but takes their PTX.
bool is_nvidia_opencl(const DeviceInfo& info) {
  return info.backend == "opencl" && info.driver.starts_with("NVIDIA");
}

bool has_teams(const Device& device) {
  const DeviceInfo& info = device.info();
  const bool ballots =
      device.fact(DeviceFact::sub_group_ballots).value_or(0) != 0 || is_nvidia_opencl(info);
  return ballots && info.sub_group_size > 1 && info.sub_group_size <= 64;
}

}  // namespace

bool has_device_fence(const DeviceInfo& info) {
  return info.backend != "opencl" || info.type == DeviceType::cpu || is_nvidia_opencl(info);
}

Shape shape_for(const Device& device, Work work) {
  const DeviceInfo& info = device.info();
  const auto rows = [&](std::size_t sums, std::size_t keys, std::size_t pairs) {
    return work == Work::sums ? sums : work == Work::keys ? keys : pairs;
  };
  // OpenCL on a CPU runs a group's work-items one after another, so one does as well as many.
  if (info.type == DeviceType::cpu && info.backend == "opencl") {
    return {.group = 1, .team = 1, .rows = rows(1024, 8192, 8192), .window = 8, .patience = 32};
  }
  if (!has_teams(device))
    return {.group = 64, .team = 1, .rows = rows(4, 16, 16), .window = 64, .patience = 32};

  const std::size_t team = info.sub_group_size;
  const std::size_t group = std::min<std::size_t>({8 * team, 256, info.max_group_size});
  if (!info.is_gpu())
    return {.group = group, .team = team, .rows = rows(2, 8, 8), .window = 8, .patience = 32};
  return {.group = group, .team = team, .rows = rows(8, 24, 32)};
}

}  // namespace kiln::algorithms
