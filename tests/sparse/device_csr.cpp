#include <algorithm>
#include <cmath>
#include <limits>

#include "random_tensors.hpp"

// Planning, and CSR arrays that are already on the device.
namespace kiln::sparse::test {
namespace {

/// On the host. Values are small whole numbers, so that sums are exact in any order.
template <class Integer>
struct HostCsr {
  std::uint64_t columns = 0;
  std::vector<Integer> pointers{0};
  std::vector<Integer> indices;
  std::vector<float> values;

  [[nodiscard]] std::size_t rows() const { return pointers.size() - 1; }
  [[nodiscard]] CsrArrays on(const Device& device) const {
    return {rows(), columns, device.upload(pointers), device.upload(indices),
            device.upload(values)};
  }
};

/// The length of the next row. `tile` is the entries of a tile.
using RowLength = std::uint64_t (*)(Random& random, std::uint64_t tile);

constexpr auto row_lengths = std::to_array<RowLength>({
    [](Random&, std::uint64_t) -> std::uint64_t { return 0; },
    [](Random& random, std::uint64_t) { return random.below(2); },
    [](Random& random, std::uint64_t) { return random.below(48); },
    [](Random&, std::uint64_t) -> std::uint64_t { return 16; },
    // A power law.
    [](Random& random, std::uint64_t) -> std::uint64_t {
      return 3 * std::pow(1e4 / (1 + random.below(10'000)), 1 / 1.2);
    },
    // Next to a whole number of tiles.
    [](Random& random, std::uint64_t tile) {
      return tile * (1 + random.below(2)) - 1 + random.below(3);
    },
    // These need the most tiles for their entries.
    [](Random& random, std::uint64_t tile) { return random.below(2) * (tile + 1); },
    // Huge ones among empty ones.
    [](Random& random, std::uint64_t tile) {
      return random.below(100) == 0 ? random.below(30 * tile) : 0;
    },
});

/// Stretches of rows of those kinds. A row's columns come in no order, with repeats; in a banded
/// matrix they mostly lie in one to five bands.
template <class Integer>
HostCsr<Integer> random_csr(Random& random, std::uint64_t columns, std::uint64_t tile,
                            bool banded) {
  HostCsr<Integer> matrix{.columns = columns};
  for (std::uint64_t stretches = 1 + random.below(6); stretches > 0; --stretches) {
    const RowLength length = row_lengths.at(random.below(row_lengths.size()));
    const std::uint64_t bands = 1 + random.below(5);
    const std::uint64_t enough = matrix.values.size() + 20 * tile;
    for (std::uint64_t rows = random.below(2 * tile); rows > 0 && matrix.values.size() < enough;
         --rows) {
      for (std::uint64_t left = length(random, tile); left > 0; --left) {
        // A band is exactly as wide as a window of short indices.
        const std::uint64_t near = random.below(bands) * 40'000 + random.below(4) * 5461;
        matrix.indices.push_back(columns - 1 - (banded ? near : random.below(columns)));
        matrix.values.push_back(static_cast<float>(random.below(7)) - 3);
      }
      matrix.pointers.push_back(matrix.values.size());
    }
  }
  return matrix;
}

std::vector<float> random_operand(Random& random, std::size_t size) {
  std::vector<float> x(size);
  // A cheap hash, as there may be millions.
  const std::uint64_t factor = 2 * random.below(1ULL << 62) + 1;
  for (std::size_t at = 0; at < size; ++at) x[at] = static_cast<float>(at * factor >> 60);
  return x;
}

template <class Integer>
void check_csr_product(const Device& device, const HostCsr<Integer>& matrix,
                       const std::vector<float>& x, const ProductOptions& options) {
  const bool transposed = options.dimension == 0;
  std::vector<float> expected(transposed ? matrix.columns : matrix.rows());
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    for (auto at = matrix.pointers[row]; at < matrix.pointers[row + 1]; ++at) {
      const std::size_t column = matrix.indices[at];
      expected[transposed ? column : row] += matrix.values[at] * x[transposed ? row : column];
    }
  }
  const Buffer<float> y = device.allocate<float>(expected.size());
  y.fill(std::numeric_limits<float>::quiet_NaN());
  const DeviceTensor planned(device, matrix.on(device), options);
  planned.multiply(device.queue(), device.upload(x), y);
  CHECK(y.read() == expected);
}

template <class Integer>
void check_random_matrices(std::uint64_t columns, bool banded, const ProductOptions& options,
                           int count) {
  Random random(columns + count);
  const std::vector<float> x = random_operand(random, columns);
  for (int turn = 0; turn < count * (thorough() ? 20 : 1); ++turn) {
    CAPTURE(turn);
    const std::uint64_t tile = options.tile ? options.tile->entries() : 1024;
    const auto matrix = random_csr<Integer>(random, columns, tile, banded);
    const std::vector<float> of_rows = random_operand(random, matrix.rows());
    for_each_device([&](const Device& device) {
      check_csr_product(device, matrix, options.dimension == 0 ? of_rows : x, options);
    });
  }
}

}  // namespace

TEST_CASE("device CSR: empty, huge and power-law rows, with scattered columns") {
  check_random_matrices<std::int32_t>(300'000, false, {}, 30);
  check_random_matrices<std::int64_t>(300'000, false, {.tile = TileShape{64, 4, 1}}, 30);
}

TEST_CASE("device CSR: the same rows, with columns in bands") {
  check_random_matrices<std::uint32_t>(300'000, true, {}, 30);
}

TEST_CASE("device CSR: the other ways to read scattered columns, and the transpose") {
  check_random_matrices<std::int32_t>(300'000, false, {.scattered = ScatteredReads::plain}, 4);
  check_random_matrices<std::int32_t>(300'000, false, {.scattered = ScatteredReads::aligned}, 5);
  check_random_matrices<std::int32_t>(300'000, false, {.dimension = 0}, 3);
}

TEST_CASE("device CSR: the most columns for packed indices, and one more") {
  for (const std::uint64_t columns : {1 << 24, (1 << 24) + 1}) {
    Random random(columns);
    HostCsr<std::int32_t> matrix{.columns = columns};
    for (int at = 1; at <= 3000; ++at) {
      matrix.indices.push_back(columns - 1 - random.below(2) * random.below(columns));
      matrix.values.push_back(1);
      if (at % 10 == 0) matrix.pointers.push_back(at);
    }
    const std::vector<float> x = random_operand(random, columns);
    for_each_device([&](const Device& device) { check_csr_product(device, matrix, x, {}); });
  }
}

TEST_CASE("device CSR: a matrix without entries, rows or columns gives zeros") {
  for_each_device([&](const Device& device) {
    for (const std::size_t rows : {0, 1, 5000}) {
      for (const std::size_t columns : {0, 3}) {
        const HostCsr<int> matrix{columns, std::vector<int>(rows + 1)};
        check_csr_product(device, matrix, std::vector<float>(columns, 1), {});
      }
    }
  });
}

TEST_CASE("device CSR: the arrays are shared, and may come from another queue") {
  for_each_device([&](const Device& device) {
    const Buffer<int> pointers = device.upload(std::vector{0, 2, 3});
    const Buffer<int> indices = device.upload(std::vector{0, 2, 1});
    const Buffer<float> values = device.upload(std::vector{1.0F, 2.0F, 3.0F});
    const DeviceTensor a(device, CsrArrays{2, 3, pointers, indices, values});

    const Buffer<float> x = device.upload(std::vector{1.0F, 10.0F, 100.0F});
    const Buffer<float> y = device.allocate<float>(2);
    a.multiply(device.queue(), x, y);
    CHECK(y.read() == std::vector{201.0F, 30.0F});
    values.fill(2);
    a.multiply(device.queue(), x, y);
    CHECK(y.read() == std::vector{202.0F, 20.0F});

    const Queue other = device.create_queue();
    const Buffer<int> late = device.upload(std::vector{-1, -1, -1});
    other.fill(late, 1);
    DeviceTensor(device, CsrArrays{2, 3, pointers, late, values}).multiply(other, x, y);
    CHECK(y.read() == std::vector{40.0F, 20.0F});
  });
}

TEST_CASE("device CSR: an error names the fault of invalid arrays") {
  for_each_device([&](const Device& device) {
    const auto refusal = [&](const CsrArrays& arrays) -> std::string {
      const Error error = error_of([&] { (void)DeviceTensor(device, arrays); });
      CHECK(error.code() == ErrorCode::invalid_argument);
      return error.what();
    };
    const auto of = [&](std::vector<int> pointers, std::vector<int> indices,
                        std::uint64_t columns = 3) {
      const std::vector<float> values(indices.size(), 1);
      return HostCsr<int>{columns, std::move(pointers), std::move(indices), values}.on(device);
    };
    CHECK_CONTAINS(refusal(of({1, 3, 4}, {1, 3, 2})), "pointers[0] is 1, but the first must be 0");
    CHECK_CONTAINS(refusal(of({0, 2, 1, 3}, {0, 1, 2})), "pointers[2] is 1, but the one before");
    CHECK_CONTAINS(refusal(of({0, -7, 3}, {0, 1, 2})), "pointers[1] is -7");
    CHECK_CONTAINS(refusal(of({0, 2, 2'000'000'000}, {0, 1, 2})), "from 0 to the 3 entries");
    CHECK_CONTAINS(refusal(of({0, 1, 2}, {0, 1, 2})), "must be the number of entries, 3");
    CHECK_CONTAINS(refusal(of({0, 0, 1}, {})), "pointers[2] is 1");
    CHECK_CONTAINS(refusal(of({0}, {1})), "must be the number of entries, 1");
    CHECK_CONTAINS(refusal(of({0, 2, 2, 3}, {0, 1, 3})), "indices[2], in row 2, is 3");
    CHECK_CONTAINS(refusal(of({0, 1}, {0}, 0)), "there are 0 columns");
    CHECK_CONTAINS(refusal(of({0, 1}, {-2}, 0xfffffffe)), "is -2");
    CHECK_CONTAINS(refusal(of({0, 1}, {-2'000'000'000}, 4'000'000'000)), "is -2000000000");

    const auto [rows, columns, pointers, indices, values] = of({0, 2, 3}, {0, 1, 2});
    CHECK_CONTAINS(refusal({3, columns, pointers, indices, values}), "3 rows and 3 pointers");
    CHECK_CONTAINS(refusal({rows, columns, pointers, indices.view_bytes(0, 8), values}),
                   "2 indices and 3 values");
    CHECK_CONTAINS(refusal({rows, columns, pointers, values, indices}), "integers, not float");
    CHECK_CONTAINS(refusal({rows, columns, pointers, indices, indices}), "complex, not int");
    CHECK_CONTAINS(refusal({rows, columns, pointers, indices, {}}), "values were never set");
    CHECK_CONTAINS(refusal({1, columns, device.upload(std::vector<std::int8_t>{0, -128}),
                            device.zeros<int>(128), device.zeros<float>(128)}),
                   "cannot count 128 entries");
    if (device.info().view_alignment > sizeof(float)) {
      CHECK_CONTAINS(refusal({rows, columns, pointers, indices, device.zeros<float>(4).view(1)}),
                     "starts at byte 4");
    }
    for (const Device& other : devices()) {
      if (other == device) continue;
      CHECK_CONTAINS(refusal({rows, columns, pointers, indices, other.zeros<float>(3)}),
                     "values are on " + other.info().selector);
    }
  });
}

TEST_CASE("device CSR: any one wrong number is found") {
  Random random(19);
  for (int turn = 0; turn < (thorough() ? 400 : 20); ++turn) {
    auto matrix = random_csr<std::int32_t>(random, 1000, 1024, false);
    const bool in_indices = turn % 2 == 0 && !matrix.indices.empty();
    std::vector<std::int32_t>& array = in_indices ? matrix.indices : matrix.pointers;
    const std::size_t at = random.below(array.size());
    const std::int32_t beyond = in_indices ? 1000 : matrix.values.size() + 1;
    array[at] = std::array{-1, beyond, std::numeric_limits<std::int32_t>::max()}.at(turn % 3);
    for_each_device([&](const Device& device) {
      CHECK_CONTAINS(error_of([&] { (void)DeviceTensor(device, matrix.on(device)); }).what(),
                     (in_indices ? "indices[" : "pointers[") + std::to_string(at) + "]");
    });
  }
}

}  // namespace kiln::sparse::test
