#include "driver_faults.hpp"

#include <fnmatch.h>

#include <map>
#include <test_support.hpp>

namespace kiln::test {
namespace {

struct DriverFaults {
  std::string_view driver;               ///< The start of `DeviceInfo::driver`, with the version.
  std::vector<std::string_view> checks;  ///< Parts of their names, in which `*` is any text.
};

std::vector<std::string_view> faults_of(const Device& device) {
  static const std::vector<std::string_view> pocl{"axis 3",       "writing to a struct argument",
                                                  ": sinpi(",     ": cospi(",
                                                  ": tanpi(",     "double: atanpi(",
                                                  ": tgamma(",    ": fract(",
                                                  "abs_of_lowest"};
  static const std::vector<DriverFaults> known{
      {"Portable Computing Language 3.1", pocl},
      {"Portable Computing Language 6.0", pocl},
      {"Portable Computing Language 7.1",
       {"restrict_barrier", "build of ballots", "writing to a struct argument", ": sinpi(",
        ": cospi(", ": tanpi(", "double: atanpi(", ": tgamma(", ": fract(", "abs_of_lowest"}},
      {"Intel(R) OpenCL 2026.22.",
       {"geometric_common", "float: convert_uint#_sat", "long: mad_sat(", "float: step(",
        "2)(a, b)).x", "half: convert_uint#_sat", "half: fract(", "half: length(",
        "half: distance(", "half: normalize(", "build of half_moves", "half_arithmetic",
        "ballots in groups of 37", "collectives_* in groups", "generic_choices"}},
      {"NVIDIA CUDA 580.",
       {"abs_unsigned", "signed_zero", "float: convert_*long#_sat", "double: convert_*#_sat",
        "lgamma_r(", ": tanpi(", ": fract(", ": sign(", "double: smoothstep(", "2)(a, b)).x",
        "long: mad_sat(", "short_arithmetic", "build of table_of_triples",
        "build of padded_constants", "union_padding", "a vector printed last"}},
  };
  for (const DriverFaults& row : known) {
    if (device.info().driver.starts_with(row.driver)) return row.checks;
  }
  return {};
}

}  // namespace

bool crashes_driver(const Device& device, std::string_view kernel) {
  return device.info().driver.starts_with("Portable Computing Language") &&
         (kernel == "barrier_never_reached" || kernel == "barrier_after_uneven_loop");
}

void check_unless_driver_fault(const Device& device, const std::vector<CheckResult>& results) {
  const std::vector<std::string_view> faults = faults_of(device);
  std::map<std::string, bool> occurred;
  for (const CheckResult& result : results) {
    bool listed = false;
    for (const std::string_view fault : faults) {
      if (::fnmatch(("*" + std::string(fault) + "*").c_str(), result.name.c_str(), 0) != 0)
        continue;
      listed = true;
      occurred[std::string(fault)] |= !result.errors.empty();
    }
    if (listed && !result.errors.empty()) {
      MESSAGE("known driver fault in ", result.name, ": ", result.errors);
    } else {
      CHECK_MESSAGE(result.errors.empty(), result.name, ": ", result.errors);
    }
  }
  for (const auto& fault : occurred) {
    CHECK_MESSAGE(fault.second, "'", fault.first, "' is excused on ", device.info().driver,
                  " and no longer occurs; take it off this list and out of docs/drivers.md");
  }
}

}  // namespace kiln::test
