#pragma once

#include "device.hpp"

namespace kiln::cuda {

/// Compiles CUDA C++, PTX or OpenCL C. `device` is null when building ahead of time.
backend::Binary compile_to_cubin(const Device* device, unsigned architecture,
                                 const backend::Snapshot& snapshot);

}  // namespace kiln::cuda
