#pragma once

#include <kiln/conformance.hpp>

namespace kiln::conformance {

/// The names of all rules, in the order in which they run.
std::vector<std::string> rule_names();

/// Runs one of them in this process, on `subject()`. The caller fills in the rule and device.
Result run_rule(std::size_t index);

}  // namespace kiln::conformance
