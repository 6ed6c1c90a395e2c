#pragma once

#include "loader/plugin.hpp"

// Winding down at exit: queued work finishes and the trace is completed while drivers still run.
namespace kiln::detail {

/// Call once the plugin has started its driver: Kiln's exit handler then runs before the driver's.
void wind_down_before_driver_of(const Plugin& plugin);

}  // namespace kiln::detail
