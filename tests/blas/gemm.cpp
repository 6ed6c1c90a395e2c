#include "operands.hpp"

namespace kiln::blas::testing {
namespace {

struct GemmCase {
  Index m, n, k;
  Index count = 1;
  std::optional<CBLAS_TRANSPOSE> op_a, op_b;  ///< Random if empty. Given, they fix the order too.
};

template <class T>
void check_gemm(const Library<T>& blas, const Queue& queue, Draw& draw, const GemmCase& given) {
  const auto [m, n, k, count, op_a, op_b] = given;
  INFO(given.count, " of ", given.m, " x ", given.n, " x ", given.k);
  const CBLAS_ORDER order = op_a ? CblasColMajor : draw.order();
  const bool shared_b = count > 1 && draw.between(0, 2) == 0;
  TestMatrix a = draw.matrix(m, k, order, op_a.value_or(draw.op()), Use::input, count);
  TestMatrix b = draw.matrix(k, n, order, op_b.value_or(draw.op()), Use::input, count, shared_b);
  TestMatrix c = draw.matrix(m, n, order, CblasNoTrans, Use::output, count);
  const Wide alpha = op_a ? -0.75 : draw.scalar();
  const Wide beta = draw.scalar();
  if (alpha == 0.0) a.fill(not_a_number, 0);
  if (beta == 0.0) c.fill(not_a_number, 0);

  if (count == 1) {
    blas.gemm(queue, narrow<T>(alpha), a, b, narrow<T>(beta), c);
  } else {
    blas.gemm_batched(queue, narrow<T>(alpha), {a, a.stride}, {b, b.stride}, narrow<T>(beta),
                      {c, c.stride}, count);
  }
  for (Index i = 0; i < count; ++i) {
    cblas_zgemm(order, a.op, b.op, m, n, k, &alpha, a.data() + i * a.stride, a.leading_dimension,
                b.data() + i * b.stride, b.leading_dimension, &beta, c.data() + i * c.stride,
                c.leading_dimension);
  }
  c.check(k);
}

constexpr auto check_random_shapes = []<class T>(const Library<T>& blas, const Queue& queue) {
  for (unsigned seed = 0; seed < rounds(24); ++seed) {
    CAPTURE(seed);
    Draw draw(queue, type_of<T>, seed);
    const Index count = seed % 3 == 0 ? draw.between(0, 3) : 1;
    // The first cases have several tiles each way, and the next ones are cut into slices.
    const auto side = [&] { return seed < 4 ? draw.between(65, 140) : draw.size(120); };
    const Index k = seed / 4 == 1 ? draw.between(300, 700) : draw.size(100);
    // An odd k keeps the operands from being read in place, which would take further programs.
    check_gemm(blas, queue, draw, {side(), side(), seed % 8 == 7 ? 0 : k | 1, count});
  }
};

/// Whole tiles of aligned operands, which a GPU reads where they lie.
template <class T>
void check_layouts(const Library<T>& blas, const Queue& queue, Index m, Index n, Index k) {
  unsigned seed = 0;
  for (const CBLAS_TRANSPOSE op_a : {CblasNoTrans, CblasTrans}) {
    for (const CBLAS_TRANSPOSE op_b : {CblasNoTrans, CblasTrans}) {
      Draw draw(queue, type_of<T>, seed += 2);
      check_gemm(blas, queue, draw, {m, n, k, 1, op_a, op_b});
    }
  }
}

}  // namespace

TEST_CASE("gemm's direct kernel agrees with OpenBLAS") {
  for_each_type(check_random_shapes, {GemmKernel::direct});
}

TEST_CASE("gemm's tiled kernel agrees with OpenBLAS") {
  for_each_type(check_random_shapes, {GemmKernel::tiled});
}

TEST_CASE("gemm reads whole tiles in every layout") {
  const auto body = []<class T>(const Library<T>& blas, const Queue& queue) {
    if (!std::is_same_v<T, float> && !queue.device().info().is_gpu() && !test::thorough()) {
      return test::skip("each layout is a program; KILN_TEST_THOROUGH=1 builds them in all types");
    }
    check_layouts(blas, queue, 128, 256, 48);
    check_layouts(blas, queue, 128, 128, 400);
  };
  for_each_type(body, {GemmKernel::tiled});
}

TEST_CASE("gemm's large tiles agree with OpenBLAS") {
  for_each_type([]<class T>(const Library<T>& blas, const Queue& queue) {
    if (!queue.device().info().is_gpu()) return test::skip("a CPU has one set of tiles");
    // A batch occupies the device as a large matrix does.
    Draw tidy(queue, type_of<T>, 0);
    check_gemm(blas, queue, tidy, {256, 256, 32, 66, CblasTrans, CblasNoTrans});
    Draw odd(queue, type_of<T>, 1);
    check_gemm(blas, queue, odd, {255, 250, 19, 66, CblasNoTrans, CblasConjTrans});
  });
}

TEST_CASE("gemm's tensor-core kernel agrees with OpenBLAS") {
  test::for_each_device([](const Device& device) {
    std::optional<Library<double>> blas;
    try {
      blas.emplace(device, Options{GemmKernel::tensor_cores});
    } catch (const Error& error) {
      CHECK(error.code() == ErrorCode::unsupported);
      CHECK(device.info().target != "sm_90");
      return test::skip(error.what());
    }
    check_random_shapes(*blas, device.queue());
    check_layouts(*blas, device.queue(), 128, 256, 80);
  });
}

TEST_CASE("gemm works in parts when its workspace is small, and in passes when k is long") {
  const auto body = [](const Library<float>& blas, const Queue& queue) {
    unsigned seed = 0;
    for (const GemmCase& shape :
         {GemmCase{700, 300, 9}, GemmCase{40, 50, 21, 5}, GemmCase{2, 3, 70'001}}) {
      Draw draw(queue, type_of<float>, seed++);
      check_gemm(blas, queue, draw,
                 {shape.m, shape.n, shape.k, shape.count, CblasTrans, CblasTrans});
    }
  };
  for_each_library<float>(body, {.workspace_bytes = 20'000});
  for_each_library<float>(body, {.gemm_kernel = GemmKernel::tiled, .workspace_bytes = 20'000});
}

TEST_CASE("gemm takes a single row or column") {
  for_each_type([]<class T>(const Library<T>& blas, const Queue& queue) {
    for (unsigned seed = 0; seed < rounds(24); ++seed) {
      CAPTURE(seed);
      Draw draw(queue, type_of<T>, seed);
      const Index side = draw.size(100);
      check_gemm(blas, queue, draw,
                 {seed % 4 < 2 ? 1 : side, seed % 4 < 2 ? side : 1, draw.size(100)});
    }
  });
}

TEST_CASE("a recorded gemm keeps its scratch copies") {
  const auto body = [](const Library<float>& blas, const Queue& queue) {
    const Device device = queue.device();
    const auto filled = [&](Index rows, Index columns, float value) {
      return Matrix<float>(device.upload(std::vector(rows * columns, value)), Layout::column_major,
                           rows, columns);
    };
    const Matrix<float> c = filled(35, 37, 0);
    const Recording recording =
        device.record([&, a = filled(35, 301, 1), b = filled(301, 37, 2)](const Queue& to) {
          blas.gemm(to, 1, a, b, 1, c);
        });
    blas.gemm(queue, 1, filled(35, 301, 5), filled(301, 37, 7), 0, filled(35, 37, 0));
    queue.replay(recording, 3);
    CHECK(c.buffer.read() == std::vector<float>(35 * 37, 3 * 2 * 301));
  };
  for_each_library<float>(body, {GemmKernel::tiled});
}

}  // namespace kiln::blas::testing
