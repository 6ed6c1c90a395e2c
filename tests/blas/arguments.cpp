#include "operands.hpp"

namespace kiln::blas::testing {

TEST_CASE("a bad argument is named, and nothing is written") {
  for_each_library<float>([](const Library<float>& blas, const Queue& q) {
    constexpr Index most = std::numeric_limits<Index>::max();
    constexpr Layout by_rows = Layout::row_major;
    const Buffer<float> in = q.device().upload(std::vector(24, 1.0F));
    const Buffer<float> out = q.device().upload(std::vector(24, 2.0F));
    const Matrix<float> a(in, by_rows, 2, 3);
    const Matrix<float> b(in, by_rows, 3, 4);
    const Matrix<float> c(out, by_rows, 2, 4);

    const std::vector<std::pair<std::string, std::function<void()>>> calls{
        {"axpy: x.size is -1", [&] { blas.axpy(q, 1, {in, -1}, {out, -1}); }},
        {"y.size is 5, but must equal x.size", [&] { blas.axpy(q, 1, {in, 4}, {out, 5}); }},
        {"y.increment must not be 0", [&] { blas.axpy(q, 1, {in, 4}, {out, 4, 0}); }},
        {"scal: x.offset is -2", [&] { blas.scal(q, 3, {out, 4, 1, -2}); }},
        {"y.buffer holds 24 elements, but its size, steps and offset need 25",
         [&] { blas.copy(q, {in, 9}, {out, 9, -3}); }},
        {"x.buffer holds 24", [&] { blas.copy(q, {in, most, -most - 1, most}, {out, most}); }},
        {"x.buffer holds 0", [&] { blas.copy(q, {Buffer<float>(), 1}, {out, 1}); }},
        {"dot: result.buffer", [&] { blas.dot(q, in, in, {out, 24}); }},
        {"nrm2: x.buffer", [&] { blas.nrm2(q, {in, 25}, out); }},
        {"queue does not belong", [&] { blas.asum(Queue(), in, out); }},
        {"gemv: x.size is 2", [&] { blas.gemv(q, 1, a, {in, 2}, 0, {out, 2}); }},
        {"gemv: x.increment", [&] { blas.gemv(q, 1, a, {in, 3, 0}, 0, {out, 2}); }},
        {"ger: y.size is 3", [&] { blas.ger(q, 1, {in, 2}, {in, 3}, c); }},
        {"gemm: a.leading_dimension is 2, but must be at least 3",
         [&] { blas.gemm(q, 1, {in, by_rows, 2, 3, 2}, b, 0, c); }},
        {"b.columns is -4", [&] { blas.gemm(q, 1, a, {in, by_rows, 3, -4, 4}, 0, c); }},
        {"b.rows is 4, but must equal a.columns",
         [&] { blas.gemm(q, 1, a, b.transposed(), 0, c); }},
        {"c.rows is 4", [&] { blas.gemm(q, 1, a, b, 0, c.transposed()); }},
        {"c.buffer holds 24", [&] { blas.gemm(q, 0, a, b, 0, {out, by_rows, 2, 4, 4, 17}); }},
        {"count is -1", [&] { blas.gemm_batched(q, 1, {a, 0}, {b, 0}, 0, {c, 8}, -1); }},
        {"b.buffer holds 24", [&] { blas.gemm_batched(q, 1, {a, 6}, {b, 12}, 0, {c, 8}, 3); }},
        {"c.stride is 7", [&] { blas.gemm_batched(q, 1, {a, 0}, {b, 0}, 0, {c, 7}, 2); }},
        {"y overlaps x", [&] { blas.copy(q, {out, 8}, {out, 8, 1, 7}); }},
        {"y overlaps x", [&] { blas.axpy(q, 1, {out, 8, -1}, {out, 8}); }},
        {"gemv: y overlaps x", [&] { blas.gemv(q, 1, a, {out, 3}, 0, {out, 2}); }},
        {"c overlaps b", [&] { blas.gemm(q, 1, a, {out, by_rows, 3, 4, 5}, 0, c); }},
        {"b overlaps a", [&] { blas.transpose(q, 1, c, {out, by_rows, 4, 2}); }},
        {"copy_matrix: b.columns is 4", [&] { blas.copy_matrix(q, 1, a, c); }},
        {"transpose: b.rows is 2", [&] { blas.transpose(q, 1, a, c); }},
    };
    for (const auto& [message, call] : calls) {
      const Error error = test::error_of(call);
      CHECK(error.code() == ErrorCode::invalid_argument);
      CHECK_CONTAINS(error.what(), message);
    }
    CHECK(out.read() == std::vector(24, 2.0F));
  });
}

TEST_CASE("operands may be different blocks of one matrix, and axpy may work in place") {
  for_each_library<float>([](const Library<float>& blas, const Queue& queue) {
    const Buffer<float> both = queue.device().upload(std::vector<float>{1, 2, 0, 0, 3, 4, 0, 0});
    const Matrix<float> left(both, Layout::row_major, 2, 2, 4);
    blas.gemm(queue, 1, left, left, 0, {both, Layout::row_major, 2, 2, 4, 2});
    blas.axpy(queue, 1, both, both);
    CHECK(both.read() == std::vector<float>{2, 4, 14, 20, 6, 8, 30, 44});
  });
}

TEST_CASE("a buffer of another device is refused") {
  if (test::devices().size() < 2) return test::skip("needs two devices");
  const Device& here = test::devices()[0];
  const Buffer<float> elsewhere = test::devices()[1].zeros<float>(4);
  const auto call = [&] { Library<float>(here).scal(here.queue(), 2, elsewhere); };
  CHECK_CONTAINS(test::error_of(call).what(), "x.buffer is on another device");
}

TEST_CASE("empty operands need no buffer") {
  for_each_library<float>([](const Library<float>& blas, const Queue& queue) {
    const Buffer<float> none;
    CHECK(blas.dot(queue, none, none) == 0);
    const Matrix<float> c(queue.device().upload(std::vector(6, 2.0F)), Layout::row_major, 2, 3);
    blas.gemm(queue, 1, {none, Layout::row_major, 2, 0}, {none, Layout::row_major, 0, 3}, 3, c);
    CHECK(c.buffer.read() == std::vector(6, 6.0F));
  });
}

TEST_CASE("tiles that the kernel cannot use are refused") {
  const Device& device = test::devices().front();
  const auto refusal = [&](const std::string& define, const std::string& value) {
    const Library<float> blas(device, {.tiles = {{{define, value}}}});
    return std::string(test::error_of([&] { (void)blas.tiles(GemmSize::large); }).what());
  };
  CHECK_CONTAINS(refusal("TILE_M", "63"), "items must divide the tile");
  CHECK_CONTAINS(refusal("ITEM_N", "0"), "from 1 to 1024");
  CHECK_CONTAINS(refusal("TILE", "64"), "TILE is none of");
}

}  // namespace kiln::blas::testing
