#include <algorithm>

#include "random_tensors.hpp"

// Each format, width and value type is a program to compile. The quick run therefore spreads the
// widths and types over the formats, and the thorough one takes every format of rank 3 as well.
namespace kiln::sparse::test {
namespace {

/// Small tiles, so that small tensors have many of them and fibers that span several.
constexpr TileShape small_tile{64, 2, 1};

/// The product by its definition, from the list of entries into a dense result.
ValueArray reference_product(const Coordinates& tensor, std::size_t dimension, const ValueArray& x,
                             std::size_t columns) {
  std::size_t size = columns;
  for (std::size_t at = 0; at < tensor.rank(); ++at)
    size *= at == dimension ? 1 : tensor.sizes()[at];
  std::vector<Value> y(size);
  for (std::size_t entry = 0; entry < tensor.entries(); ++entry) {
    std::size_t row = 0;
    for (std::size_t at = 0; at < tensor.rank(); ++at) {
      if (at != dimension) row = row * tensor.sizes()[at] + tensor.indices(at)[entry];
    }
    const std::size_t operand = tensor.indices(dimension)[entry];
    for (std::size_t column = 0; column < columns; ++column) {
      y[row * columns + column] += tensor.values()[entry] * x[operand * columns + column];
    }
  }
  return {x.type(), y};
}

void check_products(const Coordinates& entries, const Format& format, const ProductOptions& options,
                    const std::vector<std::size_t>& widths) {
  const std::size_t dimension = options.dimension.value_or(entries.rank() - 1);
  INFO(format.name(), " of ", std::string(to_string(format.value_type)), ", dimension ", dimension);
  const Tensor tensor(entries, format);
  for_each_device([&](const Device& device) {
    if (is_double(format.value_type) && !device.info().fp64) return skip("no double precision");
    const DeviceTensor on_device(device, tensor, options);
    Random random(entries.entries());
    for (const std::size_t columns : widths) {
      CAPTURE(columns);
      const ValueArray x = random.values(format.value_type, entries.sizes()[dimension] * columns);
      const ValueArray expected = reference_product(entries, dimension, x, columns);
      const Buffer<std::byte> y = device.allocate<std::byte>(expected.bytes().size());
      device.queue().fill(y, std::byte{0xff});  // NaN, so that a result left unwritten shows.
      on_device.multiply(device.queue(), device.upload(x.bytes()), y, columns);
      ValueArray result(format.value_type, expected.size());
      y.read_into(0, result.writable_bytes());
      CHECK(result == expected);
    }
  });
}

/// Scattered entries, with a full line along each dimension and many empty ones.
Coordinates uneven_tensor(const Sizes& sizes, ValueType type, Random& random) {
  Coordinates tensor = random.tensor(sizes, type, 250);
  for (std::size_t dimension = 0; dimension < sizes.size(); ++dimension) {
    for (Sizes at(sizes.size(), 1); at[dimension] < sizes[dimension]; ++at[dimension]) {
      tensor.add(at, random.value(type));
    }
  }
  return tensor;
}

}  // namespace

TEST_CASE("products: SpMV and SpMM agree with the host in every two-level format") {
  Random random(6);
  const std::vector<Format> formats = all_formats(2);
  for (std::size_t turn = 0; turn < formats.size() * (thorough() ? 4 : 1); ++turn) {
    Format format = formats[turn % formats.size()];
    const std::size_t variant = turn + turn / formats.size();
    format.value_type = all_types.at(variant % 4);
    format.pointer_width = all_widths.at((variant + 1) % 4);
    format.index_width = all_widths.at((variant + 2) % 4);
    const ProductOptions options{.tile = small_tile};
    if (format.pointer_width != Width::u8) {
      check_products(uneven_tensor({200, 150}, format.value_type, random), format, options,
                     {1, 3, 37});
    }
    check_products(random.tensor({90, 7}, format.value_type, 200), format, options, {1, 2});
    check_products(random.tensor({1, 140}, format.value_type, 250), format, options, {1, 5});
  }
}

TEST_CASE("products: tensor times vector agrees with the host along every dimension") {
  std::vector<Format> formats = all_formats(3);
  if (!thorough()) formats = {Format::parse("ccc", 3), Format::parse("ddc:1,2,0", 3)};
  Random random(7);
  for (Format& format : formats) {
    format.value_type = ValueType::f32;
    const Coordinates tensor = uneven_tensor({9, 20, 140}, ValueType::f32, random);
    for (std::size_t dimension = 0; dimension < 3; ++dimension) {
      check_products(tensor, format, {dimension, small_tile}, {1});
    }
  }
}

TEST_CASE("products: rows of every length, with near and far columns") {
  Random random(8);
  const std::uint64_t columns = 300'000;
  for (const ValueType type : {ValueType::f32, ValueType::f64}) {
    Coordinates matrix({6000, columns}, type);
    for (std::uint64_t row = 0; row < 3000; ++row) {
      const std::uint64_t length = row < 300 ? row : row % 500 == 0 ? row * 2 : random.below(8);
      // Three bands fit the windows of short indices. The last rows are scattered, and do not.
      for (std::uint64_t entry = 0; entry < length; ++entry) {
        const std::uint64_t band = row + entry / 3 + entry % 3 * 100'000;
        matrix.add({row, row < 2600 ? band : random.below(columns)}, random.value(type));
      }
    }
    check_products(matrix, format_of("csr", type), {}, {1, 2});
  }
}

TEST_CASE("products: a row of a million entries, among empty ones") {
  constexpr std::uint64_t order = 1'000'000;
  Coordinates matrix({order, order});
  for (std::uint64_t column = 0; column < order; ++column) matrix.add({77, column}, column % 5);
  matrix.add({order - 1, 0}, 3);
  ValueArray x(ValueType::f64, order);
  ValueArray expected(ValueType::f64, order);
  x.visit([](auto& elements) { std::ranges::fill(elements, 0.5F); });
  expected.set(77, order);
  expected.set(order - 1, 1.5);
  for (const char* name : {"csr", "csc"}) {
    const Tensor tensor(matrix, Format::parse(name));
    for_each_device([&](const Device& device) {
      CHECK_MESSAGE(DeviceTensor(device, tensor).multiply(x) == expected, name);
    });
  }
}

TEST_CASE("products: a tensor without entries gives zeros") {
  for (const Sizes& sizes : {Sizes{3, 4}, Sizes{3, 0}, Sizes{0, 4}}) {
    for (const Format& format : all_formats(2)) {
      if (format.levels[1] == LevelType::dense && sizes == Sizes{3, 4}) continue;
      check_products(Coordinates(sizes), format, {}, {0, 1, 2});
    }
  }
}

TEST_CASE("products: a tensor may be planned while recording") {
  Coordinates entries({2, 3});
  entries.add({1, 2}, 4);
  const Tensor matrix(entries, Format::parse("csr"));
  for_each_device([&](const Device& device) {
    const Buffer<double> x = device.upload(std::vector{1.0, 2.0, 3.0});
    const Buffer<double> y = device.allocate<double>(2);
    device.queue().replay(device.record(
        [&](const Queue& queue) { DeviceTensor(device, matrix).multiply(queue, x, y); }));
    CHECK(y.read() == std::vector{0.0, 12.0});
  });
}

TEST_CASE("products: buffers are checked") {
  Coordinates entries({2, 3});
  entries.add({1, 2}, 4);
  const Tensor matrix(entries, Format::parse("csr"));
  for_each_device([&](const Device& device) {
    const DeviceTensor a(device, matrix);
    const Buffer<double> x = device.upload(std::vector{1.0, 2.0, 3.0});
    const Buffer<double> y = device.allocate<double>(2);
    a.multiply(device.queue(), x, y);
    CHECK(y.read() == std::vector{0.0, 12.0});

    const auto refusal = [&](const RawBuffer& from, const RawBuffer& to) -> std::string {
      return error_of([&] { a.multiply(device.queue(), from, to); }).what();
    };
    CHECK_CONTAINS(refusal(y, y), "x has 2 elements, but the product needs 3");
    CHECK_CONTAINS(refusal(x, device.zeros<float>(4)), "y holds float");
    CHECK_CONTAINS(refusal(x, x.view(0, 2)), "overlap");
    CHECK_CONTAINS(error_of([&] { (void)DeviceTensor(device, matrix, {2}); }).what(),
                   "no dimension 2");
  });
}

}  // namespace kiln::sparse::test
