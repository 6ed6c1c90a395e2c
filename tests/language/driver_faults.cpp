#include "driver_faults.hpp"

#include <algorithm>
#include <test_support.hpp>

namespace kiln::test {
namespace {

struct DriverFault {
  std::string_view backend;
  std::string_view device;               ///< Part of its name or its driver's.
  std::vector<std::string_view> checks;  ///< Parts of their names.
};

const std::vector<DriverFault>& driver_faults() {
  static const std::vector<DriverFault> faults{
      {"opencl",
       "pthread",
       {"axis 3", "writing to a struct argument", ": sinpi(", ": cospi(", ": tanpi(",
        "double: atanpi(", ": tgamma(", ": fract("}},
      {"opencl",
       "NVIDIA",
       {"abs_unsigned", "signed_zero", "#_sat", "lgamma_r(", ": tanpi(", ": fract(", ": sign(",
        "double: smoothstep(", "2)(a, b)).x", "long: mad_sat("}},
  };
  return faults;
}

bool is_driver_fault(const Device& device, const std::string& check) {
  const std::string identity = device.name() + " " + device.info().driver;
  const auto names_check = [&](std::string_view part) {
    return check.find(part) != std::string::npos;
  };
  return std::ranges::any_of(driver_faults(), [&](const DriverFault& fault) {
    return device.info().backend == fault.backend &&
           identity.find(fault.device) != std::string::npos &&
           std::ranges::any_of(fault.checks, names_check);
  });
}

}  // namespace

void check_unless_driver_fault(const Device& device, const std::string& check,
                               const std::string& errors) {
  if (!errors.empty() && is_driver_fault(device, check)) {
    MESSAGE("known driver fault in ", check, ": ", errors);
  } else {
    CHECK_MESSAGE(errors.empty(), check, ": ", errors);
  }
}

}  // namespace kiln::test
