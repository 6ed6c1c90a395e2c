#pragma once

#include <kiln/kiln.hpp>
#include <string_view>

namespace kiln::test {

/// Whether docs/kernels.md lists this check as one that the device's driver gets wrong. The check
/// still runs, and shows the wrong result as a message.
bool is_driver_fault(const Device& device, std::string_view check);

}  // namespace kiln::test
