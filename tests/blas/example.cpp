#include <kiln/blas.hpp>
#include <test_support.hpp>

TEST_CASE("the example in docs/blas.md works") {
  kiln::test::for_each_device([](const kiln::Device& device) {
    using kiln::blas::Layout, kiln::blas::Matrix;
    const kiln::blas::Library<float> blas(device);  // Keep it: it holds the built kernels.
    const kiln::Queue queue = device.queue();

    const Matrix a(device.upload(std::vector<float>{1, 2, 3, 4, 5, 6}), Layout::row_major, 2, 3);
    const Matrix c(device.allocate<float>(4), Layout::column_major, 2, 2);
    blas.gemm(queue, 1, a, a.transposed(), 0, c);

    // The diagonal of C is a vector of 2 elements, 3 apart.
    const float trace = blas.asum(queue, {c.buffer, 2, 3});
    CHECK(trace == 91);
  });
}
