#pragma once

#include "device/plan.hpp"

// Where the kernels are made to measure. Kiln compiles each combination once, and caches it.
namespace kiln::sparse {

/// An embedded kernel file, for one value type and group size.
Source kernel_source(std::string_view file, ValueType type, std::uint32_t group);

/// The kernels of `make_plan`.
Source plan_source(const DeviceArrays& arrays, const TileShape& shape);

/// The kernels for products that sum over level `summed`.
Source product_source(const DeviceArrays& arrays, std::size_t summed, const TileShape& shape,
                      const Plan& plan);

}  // namespace kiln::sparse
