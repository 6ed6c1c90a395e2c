#pragma once

#include <string>

#include "device.hpp"

namespace kiln::cuda {

/// Turns PTX into a cubin: with the driver's linker, or with nvJitLink if `device` is null. Throws
/// `ErrorCode::build_failed` with the log, in which `name` stands for the PTX.
std::string link_ptx(const Device* device, unsigned architecture, const std::string& ptx,
                     const std::string& name, bool keep_lines);

}  // namespace kiln::cuda
