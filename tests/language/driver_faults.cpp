#include "driver_faults.hpp"

#include <algorithm>

namespace kiln::test {
namespace {

struct DriverFault {
  std::string_view backend;
  std::string_view device;  ///< Part of its name or its driver's.
  std::string_view check;   ///< The start of a kernel's file name, or of a sweep case's name.
};

constexpr auto driver_faults = std::to_array<DriverFault>({
    {"opencl", "NVIDIA", "abs_unsigned"},
    {"opencl", "NVIDIA", "signed_zero"},
});

}  // namespace

bool is_driver_fault(const Device& device, std::string_view check) {
  const std::string identity = device.name() + " " + device.info().driver;
  return std::ranges::any_of(driver_faults, [&](const DriverFault& fault) {
    return device.info().backend == fault.backend &&
           identity.find(fault.device) != std::string::npos && check.starts_with(fault.check);
  });
}

}  // namespace kiln::test
