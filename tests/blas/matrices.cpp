// gemv, ger, and the copies of matrices.
#include "operands.hpp"

namespace kiln::blas::testing {

TEST_CASE("gemv agrees with OpenBLAS") {
  for_each_type([]<class T>(const Library<T>& blas, const Queue& queue) {
    for (unsigned seed = 0; seed < rounds(48); ++seed) {
      CAPTURE(seed);
      Draw draw(queue, type_of<T>, seed);
      // The first cases are cut into slices, and the next ones fill a CPU's strips.
      const Index m = seed < 4 ? 3 : seed < 8 ? 1100 : draw.size(200);
      const Index n = seed < 4 ? 9000 : seed < 8 ? 7 : draw.size(200);
      const CBLAS_ORDER order = seed % 4 < 2 ? CblasRowMajor : CblasColMajor;
      TestMatrix a = draw.matrix(m, n, order, seed < 8 ? CblasNoTrans : draw.op(), Use::input);
      TestVector x = draw.vector(n, Use::input);
      TestVector y = draw.vector(m, Use::output);
      const Wide alpha = seed < 8 ? 0.5 : draw.scalar();
      const Wide beta = draw.scalar();
      if (alpha == 0.0) a.fill(not_a_number, 0);
      if (beta == 0.0 && n > 0) y.fill(not_a_number, 0);

      blas.gemv(queue, narrow<T>(alpha), a, x, narrow<T>(beta), y);
      cblas_zgemv(order, a.op, a.stored_rows(), a.stored_columns(), &alpha, a.data(),
                  a.leading_dimension, x.data(), x.increment, &beta, y.data(), y.increment);
      y.check(n);
    }
  });
}

TEST_CASE("ger agrees with OpenBLAS") {
  for_each_type([]<class T>(const Library<T>& blas, const Queue& queue) {
    for (unsigned seed = 0; seed < rounds(24); ++seed) {
      CAPTURE(seed);
      Draw draw(queue, type_of<T>, seed);
      TestVector x = draw.vector(draw.size(150), Use::input);
      TestVector y = draw.vector(draw.size(150), Use::input);
      TestMatrix a = draw.matrix(x.size, y.size, draw.order(), CblasNoTrans, Use::output);
      const Wide alpha = draw.scalar();
      const bool conjugate = draw.between(0, 1) == 1;

      (blas.*(conjugate ? &Library<T>::gerc : &Library<T>::ger))(queue, narrow<T>(alpha), x, y, a);
      (conjugate ? cblas_zgerc : cblas_zgeru)(a.order, x.size, y.size, &alpha, x.data(),
                                              x.increment, y.data(), y.increment, a.data(),
                                              a.leading_dimension);
      a.check(2);
    }
  });
}

TEST_CASE("matrix copies and transposes agree with OpenBLAS") {
  for_each_type([]<class T>(const Library<T>& blas, const Queue& queue) {
    for (unsigned seed = 0; seed < rounds(24); ++seed) {
      CAPTURE(seed);
      Draw draw(queue, type_of<T>, seed);
      const Index m = draw.size(150);
      const Index n = draw.size(150);
      const CBLAS_ORDER order = draw.order();
      TestMatrix a = draw.matrix(m, n, order, draw.op(), Use::input);
      TestMatrix b = draw.matrix(m, n, order, CblasNoTrans, Use::output);
      const Wide alpha = draw.scalar();
      b.fill(not_a_number, 0);

      const Matrix<T> source = a;
      if (a.transposed()) {
        blas.transpose(queue, narrow<T>(alpha), source.transposed(), b);
      } else {
        blas.copy_matrix(queue, narrow<T>(alpha), source, b);
      }
      if (m > 0 && n > 0) {  // OpenBLAS calls an empty copy an error.
        cblas_zomatcopy(order, a.op, a.stored_rows(), a.stored_columns(),
                        reinterpret_cast<const double*>(&alpha),
                        reinterpret_cast<double*>(a.data()), a.leading_dimension,
                        reinterpret_cast<double*>(b.data()), b.leading_dimension);
      }
      b.check(1);
    }
  });
}

TEST_CASE("gemv sums rows that are longer than any loop may be") {
  for_each_library<float>([](const Library<float>& blas, const Queue& queue) {
    constexpr Index n = 3'000'001;
    const Device device = queue.device();
    const Buffer<float> ones = device.allocate<float>(2 * n);
    ones.fill(1);
    for (const Layout layout : {Layout::row_major, Layout::column_major}) {
      const Buffer<float> y = device.zeros<float>(2);
      blas.gemv(queue, 1, {ones, layout, 2, n}, {ones, n}, 0, y);
      CHECK(y.read() == std::vector<float>{n, n});
    }
  });
}

}  // namespace kiln::blas::testing
