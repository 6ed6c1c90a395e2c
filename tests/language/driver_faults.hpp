#pragma once

#include <kiln/kiln.hpp>
#include <string>

namespace kiln::test {

/// Fails the test unless `errors` is empty. If docs/kernels.md lists this check as one that the
/// device's driver gets wrong, shows the errors as a message instead.
void check_unless_driver_fault(const Device& device, const std::string& check,
                               const std::string& errors);

}  // namespace kiln::test
