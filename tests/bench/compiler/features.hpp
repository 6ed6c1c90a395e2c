#pragma once

#include "bench.hpp"

// The rows of `kiln-bench compiler` that need images or halves. Each side's result is checked
// against the host's, and neither row counts in the geometric mean.
namespace kiln::bench::compiler {

/// Against the OpenCL driver's compiler on the same processor.
void compare_image_kernels(Run& run, const DeviceInfo& ours, const DeviceInfo& driver);

/// Against CUDA C++ on the same processor.
void compare_half_maps(Run& run, const DeviceInfo& ours, const DeviceInfo& cuda);

}  // namespace kiln::bench::compiler
