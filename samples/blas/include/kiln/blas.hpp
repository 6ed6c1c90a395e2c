#pragma once

#include <complex>
#include <kiln/blas/operands.hpp>
#include <kiln/blas/options.hpp>
#include <kiln/device.hpp>
#include <kiln/error.hpp>
#include <memory>

namespace kiln::blas {

class Context;

/// BLAS on one device, for `float`, `double`, `std::complex<float>` or `std::complex<double>`.
///
/// A routine builds its kernels on first use, gives its work to `queue` and returns without
/// waiting, so the queue may be a recording one. The exceptions are the reductions that return a
/// value. A bad argument throws `ErrorCode::invalid_argument`, which names it, before anything is
/// written. An output must not overlap an input. Results have the same bits on every run.
///
/// Keep one for as long as you use the device. Copies share their kernels, and threads may call
/// them at once.
template <class T>
class Library {
 public:
  using Real = decltype(std::abs(T{}));

  /// Builds nothing yet. Throws `ErrorCode::unsupported` if the device lacks the precision.
  explicit Library(const Device& device, const Options& options = {});

  /// y = alpha x + y.
  void axpy(const Queue& queue, T alpha, const Vector<T>& x, const Vector<T>& y) const;
  /// x = alpha x. As in BLAS, `scal`, `asum` and `iamax` take a vector whose increment is not
  /// positive to be empty.
  void scal(const Queue& queue, T alpha, const Vector<T>& x) const;
  /// y = x.
  void copy(const Queue& queue, const Vector<T>& x, const Vector<T>& y) const;

  /// The sum of x[i] y[i].
  void dot(const Queue& queue, const Vector<T>& x, const Vector<T>& y,
           const Element<T>& result) const;
  /// The sum of conj(x[i]) y[i].
  void dotc(const Queue& queue, const Vector<T>& x, const Vector<T>& y,
            const Element<T>& result) const;
  /// The Euclidean norm, with no overflow or underflow on the way.
  void nrm2(const Queue& queue, const Vector<T>& x, const Element<Real>& result) const;
  /// The sum of |re x[i]| + |im x[i]|.
  void asum(const Queue& queue, const Vector<T>& x, const Element<Real>& result) const;
  /// The first i, counted from 0, with the largest |re x[i]| + |im x[i]|; 0 if x is empty.
  void iamax(const Queue& queue, const Vector<T>& x, const Element<Index>& result) const;

  /// The same reductions, which wait for the queue and return their result.
  [[nodiscard]] T dot(const Queue& queue, const Vector<T>& x, const Vector<T>& y) const;
  [[nodiscard]] T dotc(const Queue& queue, const Vector<T>& x, const Vector<T>& y) const;
  [[nodiscard]] Real nrm2(const Queue& queue, const Vector<T>& x) const;
  [[nodiscard]] Real asum(const Queue& queue, const Vector<T>& x) const;
  [[nodiscard]] Index iamax(const Queue& queue, const Vector<T>& x) const;

  /// y = alpha A x + beta y. Here and in `gemm`, the output is not read if beta is 0, nor the
  /// inputs if alpha is 0. As in BLAS, an empty A leaves y as it is.
  void gemv(const Queue& queue, T alpha, const Matrix<T>& a, const Vector<T>& x, T beta,
            const Vector<T>& y) const;
  /// A = alpha x y^T + A.
  void ger(const Queue& queue, T alpha, const Vector<T>& x, const Vector<T>& y,
           const Matrix<T>& a) const;
  /// A = alpha x y^H + A.
  void gerc(const Queue& queue, T alpha, const Vector<T>& x, const Vector<T>& y,
            const Matrix<T>& a) const;

  /// C = alpha A B + beta C. For a transposed operand, pass `a.transposed()` or `a.adjoint()`.
  void gemm(const Queue& queue, T alpha, const Matrix<T>& a, const Matrix<T>& b, T beta,
            const Matrix<T>& c) const;
  /// `count` such products.
  void gemm_batched(const Queue& queue, T alpha, const Batch<T>& a, const Batch<T>& b, T beta,
                    const Batch<T>& c, Index count) const;

  /// B = alpha A, between any layouts.
  void copy_matrix(const Queue& queue, T alpha, const Matrix<T>& a, const Matrix<T>& b) const;
  /// B = alpha A^T.
  void transpose(const Queue& queue, T alpha, const Matrix<T>& a, const Matrix<T>& b) const;

  /// Searches for faster tiles for GEMM's tiled kernel, starting from the shipped ones, and stores
  /// the winner. This library and all later ones on this device and driver use it. Blocks.
  [[nodiscard]] TuningResult tune(GemmSize size, const TuningOptions& options = {}) const;
  /// The defines that the tiled kernel is built with.
  [[nodiscard]] Candidate tiles(GemmSize size) const;

 private:
  std::shared_ptr<Context> context_;
};

extern template class Library<float>;
extern template class Library<double>;
extern template class Library<std::complex<float>>;
extern template class Library<std::complex<double>>;

}  // namespace kiln::blas
