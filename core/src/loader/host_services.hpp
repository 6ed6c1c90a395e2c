#pragma once

#include <kiln/backend/abi.h>

#include <string>

namespace kiln::detail {

/// The table that every plugin gets.
const kiln_abi_host& host_services();

/// Takes the message that a plugin last set on this thread.
std::string take_plugin_error();

}  // namespace kiln::detail
