// Operands beyond the limits of 32-bit indices and of grids. Simple values make the answers exact.
#include "operands.hpp"

namespace kiln::blas::testing {

TEST_CASE("more than 2^31 elements work") {
  for_each_library<float>([](const Library<float>& blas, const Queue& queue) {
    constexpr Index rows = 65536;
    constexpr Index columns = 32768 + 128;
    constexpr Index n = rows * columns;
    const Device device = queue.device();
    const DeviceInfo& info = device.info();
    if (info.max_allocation < n * sizeof(float) || info.memory < 3 * n * sizeof(float) ||
        !(info.is_gpu() || test::thorough())) {
      return test::skip("needs a GPU with 26 GB, and buffers of 9 GB");
    }
    const auto at = [](const Buffer<float>& buffer, Index index) {
      return buffer.read(index, 1)[0];
    };
    const Buffer<float> x = device.zeros<float>(n);
    const Buffer<float> y = device.zeros<float>(n);
    x.write(5, std::vector{3.0F});
    x.write(n - 2, std::vector{-4.0F});

    CHECK(blas.iamax(queue, x) == n - 2);
    CHECK(blas.nrm2(queue, x) == doctest::Approx(5));
    CHECK(blas.asum(queue, {x, n - 1, 1, 1}) == 7);
    blas.copy(queue, x, {y, n, -1});
    CHECK(at(y, 1) == -4);
    blas.axpy(queue, 2, x, y);
    blas.scal(queue, 0.5, y);
    CHECK(at(y, n - 6) == 1.5);
    CHECK(blas.dot(queue, x, y) == 25);

    const Matrix<float> a(x, Layout::column_major, rows, columns);
    const Buffer<float> ones = device.upload(std::vector(rows * 64, 1.0F));
    const Buffer<float> sums = device.zeros<float>(rows * 64);
    blas.gemv(queue, 1, a, {ones, columns}, 0, {sums, rows});
    CHECK(at(sums, rows - 2) == -4);
    blas.gemv(queue, 2, a.transposed(), {ones, rows}, 0, {sums, columns});
    CHECK(at(sums, columns - 1) == -8);
    blas.gemm(queue, 3, a, {ones, Layout::row_major, columns, 64}, 0,
              {sums, Layout::column_major, rows, 64});
    CHECK(at(sums, rows * 64 - 2) == -12);

    const Matrix<float> b(y, Layout::column_major, columns, rows);
    blas.transpose(queue, 1, a, b);
    CHECK(at(y, n - columns - 1) == -4);
    blas.ger(queue, 10, {ones, columns}, {ones, rows}, b);
    blas.gemm(queue, 1, {ones, Layout::column_major, columns, 16},
              {ones, Layout::row_major, 16, rows}, 1, b);
    CHECK(at(y, n - columns - 1) == -4 + 10 + 16);
    CHECK(at(y, n - 1) == 10 + 16);
  });
}

TEST_CASE("more than 65,535 groups work in every dimension") {
  for_each_library<double>([](const Library<double>& blas, const Queue& queue) {
    const Device device = queue.device();
    if (!device.info().is_gpu() && !test::thorough()) return test::skip("takes long on a CPU");
    constexpr Index side = 36;
    constexpr Index count = 70'000;
    constexpr Layout layout = Layout::column_major;
    const Buffer<double> in = device.allocate<double>(side * side * count);
    const Buffer<double> out = device.zeros<double>(in.size());
    in.fill(1);
    const Matrix<double> square(in, layout, side, side);
    const Matrix<double> wide(out, layout, side, side * count);

    blas.copy_matrix(queue, 2, {in, Layout::row_major, side, side * count}, wide);
    blas.ger(queue, 3, {in, side}, {in, side * count}, wide);
    blas.gemm(queue, 0, square, {in, layout, side, side * count}, 10, wide);
    blas.gemm_batched(queue, 1, {square, 0}, {square, side * side}, 1,
                      {{out, layout, side, side}, side * side}, count);
    CHECK(blas.asum(queue, out) == (50.0 + side) * side * side * count);
  });
}

}  // namespace kiln::blas::testing
