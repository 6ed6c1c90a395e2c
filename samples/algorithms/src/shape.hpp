#pragma once

#include <cstddef>
#include <kiln/algorithms.hpp>

namespace kiln::algorithms {

/// How a kernel divides its work. kernels/group.cl and kernels/look_back.cl explain the terms.
struct Shape {
  std::size_t group;
  std::size_t team;
  std::size_t rows;  ///< For elements of four bytes. Larger ones get fewer.
  std::size_t window = 256;
  std::size_t patience = 256;
  /// Starts the last tile first, as no device would, so that no group finds what it looks for.
  bool last_first = false;
};

enum class Work { sums, keys, pairs };

Shape shape_for(const Device& device, Work work);
/// Whether a kernel can order its accesses for other groups, as a scan in place must.
bool has_device_fence(const DeviceInfo& info);

// The public functions in a chosen shape, for tests and for tuning.

enum class Scan { inclusive, exclusive };

void reduce(const Queue& queue, const RawBuffer& values, const RawBuffer& result,
            const Operator& op, const Shape& shape);
void scan(const Queue& queue, const RawBuffer& values, const RawBuffer& results, const Operator& op,
          Scan kind, const Shape& shape);
/// `values` may be null.
void sort(const Queue& queue, const RawBuffer& keys, const RawBuffer* values, const Shape& shape);

}  // namespace kiln::algorithms
