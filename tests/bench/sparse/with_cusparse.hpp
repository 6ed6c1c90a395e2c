#pragma once

#include <memory>

#include "matrices.hpp"

namespace kiln::bench::sparse {

/// The same work by NVIDIA's libraries, on one matrix. All times are the device's, except for
/// preprocessing, which is the host's.
class Rival {
 public:
  virtual ~Rival() = default;

  /// With the algorithm that was fastest on this matrix.
  [[nodiscard]] virtual std::string name() const = 0;
  /// Prepares that algorithm again from the arrays on the device, allocating its workspace.
  virtual Seconds preprocess() = 0;

  /// Takes y = A x `times` times.
  virtual Seconds multiply(int times) = 0;
  [[nodiscard]] virtual ValueArray product() const = 0;

  /// Runs conjugate gradients from zero, with x as the right-hand side, a Jacobi preconditioner and
  /// all scalars on the device.
  virtual Seconds iterate(int iterations) = 0;
  /// The relative residual after that.
  [[nodiscard]] virtual double residual() const = 0;
};

/// Throws `ErrorCode::unavailable` without cuSPARSE and cuBLAS.
std::unique_ptr<Rival> cusparse_rival(const Device& cuda, const Tensor& matrix,
                                      const ValueArray& x);

/// Type-checked device memory with a copy of `values`.
inline RawBuffer upload(const Device& device, const ValueArray& values) {
  RawBuffer buffer = device.allocate_bytes(values.bytes().size(), device_type(values.type()));
  buffer.write_bytes(0, values.bytes());
  return buffer;
}

inline ValueArray download(const RawBuffer& buffer, ValueType type) {
  ValueArray values(type, buffer.size_bytes() / device_type(type).size);
  buffer.read_bytes(0, values.writable_bytes());
  return values;
}

}  // namespace kiln::bench::sparse
