// The routines on vectors.
#include <cmath>
#include <thread>

#include "operands.hpp"

namespace kiln::blas::testing {

TEST_CASE("axpy, scal and copy agree with OpenBLAS") {
  for_each_type([]<class T>(const Library<T>& blas, const Queue& queue) {
    for (unsigned seed = 0; seed < rounds(30); ++seed) {
      CAPTURE(seed);
      Draw draw(queue, type_of<T>, seed);
      const Index n = draw.size(3000);
      const Wide alpha = draw.scalar();
      TestVector x = draw.vector(n, Use::input);
      TestVector y = draw.vector(n, Use::output);

      blas.axpy(queue, narrow<T>(alpha), x, y);
      cblas_zaxpy(n, &alpha, x.data(), x.increment, y.data(), y.increment);
      y.check(1);

      blas.scal(queue, narrow<T>(alpha), y);
      cblas_zscal(n, &alpha, y.data(), y.increment);
      y.check(2);

      blas.copy(queue, x, y);
      cblas_zcopy(n, x.data(), x.increment, y.data(), y.increment);
      y.check(0);
    }
  });
}

// Some of OpenBLAS's kernels get this wrong.
TEST_CASE("an input with an increment of 0 repeats one element") {
  for_each_library<float>([](const Library<float>& blas, const Queue& queue) {
    const Vector<float> twos(queue.device().upload(std::vector{1.0F, 2.0F}), 100, 0, 1);
    const Buffer<float> y = queue.device().allocate<float>(100);
    blas.copy(queue, twos, y);
    blas.axpy(queue, 3, twos, y);
    CHECK(y.read() == std::vector(100, 8.0F));
    CHECK(blas.dot(queue, twos, y) == 1600);
  });
}

TEST_CASE("reductions agree with OpenBLAS") {
  for_each_type([]<class T>(const Library<T>& blas, const Queue& queue) {
    using Real = typename Library<T>::Real;
    for (unsigned seed = 0; seed < rounds(24); ++seed) {
      CAPTURE(seed);
      Draw draw(queue, type_of<T>, seed);
      const Index n = seed < 2 ? 40'003 : draw.size(3000);
      TestVector x = draw.vector(n, Use::input);
      TestVector y = draw.vector(n, Use::input);

      TestVector dots = draw.vector(2, Use::output, 1);
      blas.dot(queue, x, y, {dots.buffer.as<T>(), dots.offset});
      blas.dotc(queue, x, y, {dots.buffer.as<T>(), dots.offset + 1});
      cblas_zdotu_sub(n, x.data(), x.increment, y.data(), y.increment, dots.data());
      cblas_zdotc_sub(n, x.data(), x.increment, y.data(), y.increment, dots.data() + 1);
      dots.check(n);

      // Sums of positive terms have a relative error.
      const double bound = error_bound(type_of<Real>, static_cast<Index>(std::sqrt(n)));
      const double norm = cblas_dznrm2(n, x.data(), std::abs(x.increment));
      const double sum = cblas_dzasum(n, x.data(), x.increment);
      CHECK(std::abs(blas.nrm2(queue, x) - norm) <= bound * norm);
      CHECK(std::abs(blas.asum(queue, x) - sum) <= bound * sum);
      CHECK(blas.iamax(queue, x) == static_cast<Index>(cblas_izamax(n, x.data(), x.increment)));
    }
  });
}

TEST_CASE("nrm2 neither overflows nor underflows") {
  for_each_type([]<class T>(const Library<T>& blas, const Queue& queue) {
    using Real = typename Library<T>::Real;
    using Limits = std::numeric_limits<Real>;
    const auto norm = [&](const std::vector<T>& x) {
      return blas.nrm2(queue, queue.device().upload(x));
    };
    // 3 and 4 fall on either side of each threshold on the way.
    const int step = sizeof(Real) == 4 ? 2 : 20;
    for (int exponent = (Limits::min_exponent / step) * step; exponent < Limits::max_exponent;
         exponent += step) {
      CAPTURE(exponent);
      const Real unit = std::ldexp(Real{0.3}, exponent);
      CHECK(std::abs(norm({3 * unit, 0, -4 * unit}) / (5 * unit) - 1) <= 8 * Limits::epsilon());
    }
    CHECK(norm({Limits::min(), Limits::max() / 2, 1}) == doctest::Approx(Limits::max() / 2));
    CHECK(norm(std::vector<T>(4096, Limits::min())) / Limits::min() == doctest::Approx(64));
    CHECK(std::isinf(norm({1, Limits::infinity(), Limits::infinity()})));
    CHECK(std::isnan(norm({Limits::max(), Limits::quiet_NaN()})));
    CHECK(std::isnan(norm({Limits::min(), Limits::quiet_NaN()})));
  });
}

TEST_CASE("iamax finds the first of equals, and treats NaN as the reference does") {
  for_each_library<float>([](const Library<float>& blas, const Queue& queue) {
    const auto iamax = [&](const std::vector<float>& x) {
      return blas.iamax(queue, queue.device().upload(x));
    };
    std::vector<float> ties(50'000, 1);
    CHECK(iamax(ties) == 0);
    ties[49'999] = ties[20'002] = ties[20'481] = -2;
    CHECK(iamax(ties) == 20'002);
    CHECK(iamax({1, NAN, 3, 2}) == 2);
    CHECK(iamax({NAN, INFINITY, 3}) == 0);
  });
}

TEST_CASE("reductions give the same bits on every run, from any thread and in a replay") {
  for_each_library<float>([](const Library<float>& blas, const Queue& queue) {
    const Device device = queue.device();
    Draw draw(queue, type_of<float>, 0);
    const Vector<float> x = draw.vector(200'001, Use::input);
    const Vector<float> y = draw.vector(200'001, Use::input);
    const Buffer<float> results = device.zeros<float>(9);

    queue.replay(device.record([&](const Queue& recording) { blas.dot(recording, x, y, results); }),
                 2);
    {
      std::vector<std::jthread> threads;
      for (const Index first : {1, 5}) {
        threads.emplace_back([&, first] {
          const Queue own = device.create_queue();
          for (Index run = first; run < first + 4; ++run) blas.dot(own, x, y, {results, run});
        });
      }
    }
    CHECK(results.read() == std::vector(9, blas.dot(queue, x, y)));
  });
}

}  // namespace kiln::blas::testing
