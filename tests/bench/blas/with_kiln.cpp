#include <kiln/blas.hpp>

#include "workload.hpp"

namespace kiln::bench::blas {
namespace {

template <class T>
void call_kiln(const kiln::blas::Library<T>& library, const Queue& queue, const Workload& w,
               const Operands& operands) {
  using kiln::blas::Layout;
  const auto layout = [](bool transpose) {
    return transpose ? Layout::row_major : Layout::column_major;
  };
  const kiln::blas::Matrix<T> a(operands.a.as<T>(), layout(w.transpose_a), w.m, w.k);
  const kiln::blas::Matrix<T> b(operands.b.as<T>(), layout(w.transpose_b), w.k, w.n);
  const kiln::blas::Matrix<T> c(operands.c.as<T>(), Layout::column_major, w.m, w.n);
  switch (w.routine) {
    case Routine::axpy:
      return library.axpy(queue, 1, a.buffer, c.buffer);
    case Routine::dot:
      return library.dot(queue, a.buffer, b.buffer, c.buffer);
    case Routine::gemv:
      return library.gemv(queue, 1, a, b.buffer, 0, c.buffer);
    case Routine::gemm:
      return library.gemm(queue, 1, a, b, 0, c);
  }
}

}  // namespace

Contender kiln_contender(const Device& device) {
  const Queue queue = device.queue();
  const kiln::blas::Library<float> floats(device);
  std::optional<kiln::blas::Library<double>> doubles;
  if (device.info().fp64) doubles.emplace(device);
  return {"Kiln", queue, [=](const Workload& workload, const Operands& operands) {
            if (workload.doubles) return call_kiln(doubles.value(), queue, workload, operands);
            call_kiln(floats, queue, workload, operands);
          }};
}

}  // namespace kiln::bench::blas
