#pragma once

#include <kiln/sparse/device_tensor.hpp>

// Where the kernels are made to measure. Kiln compiles each combination once, and caches it.
namespace kiln::sparse {

/// An embedded kernel file, for one value type and group size.
Source kernel_source(std::string_view file, ValueType type, std::uint32_t group);

/// The kernels for products that sum over level `summed` of `tensor`.
Source product_source(const Tensor& tensor, std::size_t summed, const TileShape& shape,
                      bool short_indices);

}  // namespace kiln::sparse
