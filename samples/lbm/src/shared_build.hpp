#pragma once

#include <kiln/device.hpp>
#include <kiln/lbm/ranks.hpp>

namespace kiln::lbm {

/// The root rank compiles `source` and broadcasts the binary. Another rank compiles only if that
/// does not suit its device.
Program build_once(const Device& device, const Source& source, Ranks& ranks);

}  // namespace kiln::lbm
