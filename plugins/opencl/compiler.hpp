#pragma once

#include "device.hpp"

namespace kiln::opencl {

backend::Binary compile_with_driver(const Device& device, const backend::Snapshot& snapshot);

/// Returns the log, or throws `ErrorCode::build_failed` with it.
std::string build_program(const Device& device, cl_program program, const std::string& options);

}  // namespace kiln::opencl
