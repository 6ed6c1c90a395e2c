// The typed face of the library: each member checks its arguments and calls a routine.
#include <kiln/blas.hpp>

#include "checks.hpp"
#include "gemm.hpp"
#include "routines.hpp"

namespace kiln::blas {
namespace {

template <class T>
Number number_of(T value) {
  return {type_of<T>, std::complex<double>(value)};
}

/// What `scal`, `asum` and `iamax` make of a vector.
template <class T>
Vector<T> forward_only(Vector<T> x) {
  if (x.increment <= 0 && x.size > 0) x.size = 0;
  return x;
}

/// Gives a reduction somewhere to leave its result, and fetches it.
template <class Result, class Reduce>
Result wait_for(const Context& context, const Queue& queue, const Reduce& reduce) {
  const Buffer<Result> slot = context.device.allocate<Result>(1);
  reduce(slot);
  Result result{};
  queue.read_async(slot, std::span(&result, 1));
  queue.finish();
  return result;
}

template <class T>
void checked_dot(Context& context, const Queue& queue, bool conjugate, const Vector<T>& x,
                 const Vector<T>& y, const Element<T>& result) {
  const Checks check(context, queue, conjugate ? "dotc" : "dot");
  Block left = check("x", x);
  left.conjugate = conjugate;
  check.equal("y.size", y.size, "x.size", x.size);
  reduce(context, queue, "dot", left, check("y", y), check("result", result));
}

template <class T>
void checked_ger(Context& context, const Queue& queue, bool conjugate, T alpha, const Vector<T>& x,
                 const Vector<T>& y, const Matrix<T>& a) {
  const Checks check(context, queue, conjugate ? "gerc" : "ger");
  const Block out = check("a", a, Role::output);
  check.equal("x.size", x.size, "a.rows", a.rows);
  check.equal("y.size", y.size, "a.columns", a.columns);
  check.not_zero("x", x.increment);
  check.not_zero("y", y.increment);
  const Block left = check("x", x);
  Block right = check("y", y);
  right.conjugate = conjugate;
  check.apart("a", out, "x", left);
  check.apart("a", out, "y", right);
  ger(context, queue, number_of(alpha), left, right, out);
}

template <class T>
void checked_gemm(Context& context, const Queue& queue, std::string_view routine, T alpha,
                  const Batch<T>& a, const Batch<T>& b, T beta, const Batch<T>& c, Index count) {
  const Checks check(context, queue, routine);
  const Block left = check("a", a, count);
  const Block right = check("b", b, count);
  const Block out = check("c", c, count, Role::output);
  check.equal("b.rows", right.rows, "a.columns", left.columns);
  check.equal("c.rows", out.rows, "a.rows", left.rows);
  check.equal("c.columns", out.columns, "b.columns", right.columns);
  check.apart("c", out, "a", left);
  check.apart("c", out, "b", right);
  gemm(context, queue, number_of(alpha), left, right, number_of(beta), out);
}

}  // namespace

template <class T>
Library<T>::Library(const Device& device, const Options& options)
    : context_(std::make_shared<Context>(device, type_of<T>, options)) {}

template <class T>
void Library<T>::axpy(const Queue& queue, T alpha, const Vector<T>& x, const Vector<T>& y) const {
  const Checks check(*context_, queue, "axpy");
  const Block in = check("x", x);
  check.equal("y.size", y.size, "x.size", x.size);
  const Block out = check("y", y, Role::output);
  check.apart_or_same("y", out, "x", in);
  blas::axpy(*context_, queue, number_of(alpha), in, out);
}

template <class T>
void Library<T>::scal(const Queue& queue, T alpha, const Vector<T>& x) const {
  const Checks check(*context_, queue, "scal");
  blas::scal(*context_, queue, number_of(alpha), check("x", forward_only(x), Role::output));
}

template <class T>
void Library<T>::copy(const Queue& queue, const Vector<T>& x, const Vector<T>& y) const {
  const Checks check(*context_, queue, "copy");
  const Block in = check("x", x);
  check.equal("y.size", y.size, "x.size", x.size);
  const Block out = check("y", y, Role::output);
  check.apart_or_same("y", out, "x", in);
  blas::copy(*context_, queue, in, out);
}

template <class T>
void Library<T>::dot(const Queue& queue, const Vector<T>& x, const Vector<T>& y,
                     const Element<T>& result) const {
  checked_dot(*context_, queue, false, x, y, result);
}

template <class T>
void Library<T>::dotc(const Queue& queue, const Vector<T>& x, const Vector<T>& y,
                      const Element<T>& result) const {
  checked_dot(*context_, queue, true, x, y, result);
}

template <class T>
void Library<T>::nrm2(const Queue& queue, const Vector<T>& x, const Element<Real>& result) const {
  const Checks check(*context_, queue, "nrm2");
  const Block in = check("x", x);
  reduce(*context_, queue, "nrm2", in, in, check("result", result));
}

template <class T>
void Library<T>::asum(const Queue& queue, const Vector<T>& x, const Element<Real>& result) const {
  const Checks check(*context_, queue, "asum");
  const Block in = check("x", forward_only(x));
  reduce(*context_, queue, "asum", in, in, check("result", result));
}

template <class T>
void Library<T>::iamax(const Queue& queue, const Vector<T>& x, const Element<Index>& result) const {
  const Checks check(*context_, queue, "iamax");
  const Block in = check("x", forward_only(x));
  reduce(*context_, queue, "iamax", in, in, check("result", result));
}

template <class T>
T Library<T>::dot(const Queue& queue, const Vector<T>& x, const Vector<T>& y) const {
  return wait_for<T>(*context_, queue, [&](const auto& slot) { dot(queue, x, y, slot); });
}

template <class T>
T Library<T>::dotc(const Queue& queue, const Vector<T>& x, const Vector<T>& y) const {
  return wait_for<T>(*context_, queue, [&](const auto& slot) { dotc(queue, x, y, slot); });
}

template <class T>
auto Library<T>::nrm2(const Queue& queue, const Vector<T>& x) const -> Real {
  return wait_for<Real>(*context_, queue, [&](const auto& slot) { nrm2(queue, x, slot); });
}

template <class T>
auto Library<T>::asum(const Queue& queue, const Vector<T>& x) const -> Real {
  return wait_for<Real>(*context_, queue, [&](const auto& slot) { asum(queue, x, slot); });
}

template <class T>
Index Library<T>::iamax(const Queue& queue, const Vector<T>& x) const {
  return wait_for<Index>(*context_, queue, [&](const auto& slot) { iamax(queue, x, slot); });
}

template <class T>
void Library<T>::gemv(const Queue& queue, T alpha, const Matrix<T>& a, const Vector<T>& x, T beta,
                      const Vector<T>& y) const {
  const Checks check(*context_, queue, "gemv");
  const Block matrix = check("a", a);
  check.equal("x.size", x.size, "a.columns", a.columns);
  check.equal("y.size", y.size, "a.rows", a.rows);
  check.not_zero("x", x.increment);
  check.not_zero("y", y.increment);
  const Block in = check("x", x);
  const Block out = check("y", y, Role::output);
  check.apart("y", out, "a", matrix);
  check.apart("y", out, "x", in);
  blas::gemv(*context_, queue, number_of(alpha), matrix, in, number_of(beta), out);
}

template <class T>
void Library<T>::ger(const Queue& queue, T alpha, const Vector<T>& x, const Vector<T>& y,
                     const Matrix<T>& a) const {
  checked_ger(*context_, queue, false, alpha, x, y, a);
}

template <class T>
void Library<T>::gerc(const Queue& queue, T alpha, const Vector<T>& x, const Vector<T>& y,
                      const Matrix<T>& a) const {
  checked_ger(*context_, queue, true, alpha, x, y, a);
}

template <class T>
void Library<T>::gemm(const Queue& queue, T alpha, const Matrix<T>& a, const Matrix<T>& b, T beta,
                      const Matrix<T>& c) const {
  checked_gemm<T>(*context_, queue, "gemm", alpha, {a, 0}, {b, 0}, beta, {c, 0}, 1);
}

template <class T>
void Library<T>::gemm_batched(const Queue& queue, T alpha, const Batch<T>& a, const Batch<T>& b,
                              T beta, const Batch<T>& c, Index count) const {
  checked_gemm(*context_, queue, "gemm_batched", alpha, a, b, beta, c, count);
}

template <class T>
void Library<T>::copy_matrix(const Queue& queue, T alpha, const Matrix<T>& a,
                             const Matrix<T>& b) const {
  const Checks check(*context_, queue, "copy_matrix");
  const Block in = check("a", a);
  check.equal("b.rows", b.rows, "a.rows", a.rows);
  check.equal("b.columns", b.columns, "a.columns", a.columns);
  const Block out = check("b", b, Role::output);
  check.apart_or_same("b", out, "a", in);
  blas::copy_matrix(*context_, queue, number_of(alpha), in, out);
}

template <class T>
void Library<T>::transpose(const Queue& queue, T alpha, const Matrix<T>& a,
                           const Matrix<T>& b) const {
  const Checks check(*context_, queue, "transpose");
  const Block in = check("a", a).transposed();
  check.equal("b.rows", b.rows, "a.columns", a.columns);
  check.equal("b.columns", b.columns, "a.rows", a.rows);
  const Block out = check("b", b, Role::output);
  check.apart_or_same("b", out, "a", in);
  blas::copy_matrix(*context_, queue, number_of(alpha), in, out);
}

template <class T>
TuningResult Library<T>::tune(GemmSize size, const TuningOptions& options) const {
  return tune_tiles(*context_, size, options);
}

template <class T>
Candidate Library<T>::tiles(GemmSize size) const {
  return tiles_in_use(*context_, size);
}

template class Library<float>;
template class Library<double>;
template class Library<std::complex<float>>;
template class Library<std::complex<double>>;

}  // namespace kiln::blas
