#pragma once

#include <kiln/sparse/device_tensor.hpp>

namespace kiln::sparse {

/// A tensor's arrays on a device, by the names of kernels/tensor.h. They have no element type, and
/// those that the format lacks are empty.
struct DeviceArrays {
  Format format;
  std::vector<std::uint64_t> sizes;
  std::uint64_t slices = 0;  ///< How many are stored, as in the next two.
  std::uint64_t fibers = 0;
  std::uint64_t entries = 0;
  RawBuffer slice_indices;
  RawBuffer fiber_pointers;
  RawBuffer fiber_indices;
  RawBuffer entry_pointers;
  RawBuffer entry_indices;
  RawBuffer values;
  /// Where they came from, if their contents are yet to be checked.
  const CsrArrays* unchecked = nullptr;

  /// The size of the last level's dimension.
  [[nodiscard]] std::uint64_t fiber_size() const { return sizes[format.order.back()]; }
};

RawBuffer upload_bytes(const Device& device, std::span<const std::byte> bytes, Type type = {});

DeviceArrays upload_arrays(const Device& device, const Tensor& tensor);

/// Checks the arrays' types and lengths, and leaves their contents to `make_plan`.
DeviceArrays share_arrays(const Device& device, const CsrArrays& matrix);

/// Valid indices are below this when they are read as unsigned, and negative ones are not.
std::uint64_t index_limit(const CsrArrays& matrix);

/// Reads arrays that the device found invalid, and throws an error that names their first fault.
[[noreturn]] void refuse_contents(const CsrArrays& matrix);

}  // namespace kiln::sparse
