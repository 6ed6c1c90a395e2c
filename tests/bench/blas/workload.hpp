#pragma once

#include <functional>
#include <kiln/kiln.hpp>
#include <string>

namespace kiln::bench::blas {

enum class Routine { axpy, dot, gemv, gemm };

/// Every routine as C = op(A) op(B) with a column-major m x k op(A) and k x n op(B), except axpy,
/// which is C += A.
struct Workload {
  Routine routine;
  std::int64_t m, n, k;
  bool transpose_a = false;
  bool transpose_b = false;
  bool doubles = false;

  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string unit() const;
  /// Of one call, in that unit's gigabytes or gigaflops.
  [[nodiscard]] double work() const;
  [[nodiscard]] std::int64_t lda() const { return transpose_a ? k : m; }
  [[nodiscard]] std::int64_t ldb() const { return transpose_b ? n : k; }
};

struct Operands {
  RawBuffer a, b, c;
};

/// Random numbers from -1 to 1, made on the device.
Operands make_operands(const Device& device, const Workload& workload);

/// Whether C is what one call leaves. The host recomputes a sample of its elements in double.
bool is_right(const Workload& workload, const Operands& operands);

/// A BLAS on a queue.
struct Contender {
  std::string name;
  Queue queue;
  /// Enqueues one call.
  std::function<void(const Workload&, const Operands&)> call;
};

Contender kiln_contender(const Device& device);
/// These throw `ErrorCode::unavailable` if the library is missing.
Contender cublas_contender(const Device& device);
Contender clblast_contender(const Device& device);

}  // namespace kiln::bench::blas
