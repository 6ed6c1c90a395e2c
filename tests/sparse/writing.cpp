#include "random_tensors.hpp"

namespace kiln::sparse::test {
namespace {

/// A random matrix that a file with `banner` can hold.
Coordinates matrix_for(const Banner& banner, Random& random) {
  const ValueType type = banner.field == Field::complex ? ValueType::complex_f64 : ValueType::f64;
  const bool general = banner.symmetry == Symmetry::general;
  Coordinates matrix({7, general ? 5U : 7U}, type);
  for (const auto& [at, quarters] : nonzeros(random.tensor(matrix.sizes(), type, 30))) {
    if (!general && at[0] <= at[1]) continue;
    const Value value = banner.field == Field::pattern   ? 1
                        : banner.field == Field::integer ? quarters * 4e20
                                                         : quarters / 3.0;
    matrix.add(at, value);
    if (general) continue;
    matrix.add({at[1], at[0]}, banner.symmetry == Symmetry::skew_symmetric ? -value
                               : banner.symmetry == Symmetry::hermitian    ? std::conj(value)
                                                                           : value);
  }
  if (banner.symmetry != Symmetry::skew_symmetric && !general) matrix.add({2, 2}, 1);
  return matrix;
}

}  // namespace

TEST_CASE("writing: every kind of Matrix Market file reads back exactly") {
  const TempFolder folder;
  Random random(4);
  for (int kind = 0; kind < 2 * 4 * 4; ++kind) {
    const Banner banner{Layout(kind % 2), Field(kind / 2 % 4), Symmetry(kind / 8)};
    const Coordinates matrix = matrix_for(banner, random);
    const std::filesystem::path file = folder / (kind % 3 == 0 ? "a.mtx.gz" : "a.mtx");
    if (banner.field == Field::pattern &&
        (banner.layout == Layout::array || banner.symmetry == Symmetry::skew_symmetric)) {
      CHECK_CONTAINS(error_of([&] { write_tensor(file, matrix, banner); }).what(), "pattern");
      continue;
    }
    write_tensor(file, matrix, banner);
    CHECK(read_file(file).starts_with(kind % 3 == 0 ? "\x1f\x8b" : "%%MatrixMarket"));
    const TensorFile back = read_tensor(file);
    CHECK(back.banner == banner);
    CHECK(back.coordinates.sizes() == matrix.sizes());
    CHECK(nonzeros(back.coordinates) == nonzeros(matrix));
  }
}

TEST_CASE("writing: FROSTT keeps the sizes, through many buffers of gzip") {
  const TempFolder folder;
  Coordinates tensor = Random(5).tensor({900, 800, 700, 1UL << 40}, ValueType::f64, 20'000);
  write_tensor(folder / "a.TNS.gz", tensor);
  tensor.sort_and_sum();
  CHECK(read_tensor(folder / "a.TNS.gz").coordinates == tensor);
}

TEST_CASE("writing: what a file cannot hold is refused, and the old file stays") {
  const TempFolder folder;
  write_file(folder / "a.mtx", "old");
  Coordinates matrix({2, 2}, ValueType::complex_f64);
  matrix.add({1, 0}, 0.5);
  const auto refusal = [&](Banner banner) -> std::string {
    return error_of([&] { write_tensor(folder / "a.mtx", matrix, banner); }).what();
  };
  CHECK_CONTAINS(refusal({.symmetry = Symmetry::symmetric}), "not symmetric");
  CHECK_CONTAINS(refusal({.field = Field::integer}), "0.5");
  matrix.add({0, 0}, {1, 2});
  CHECK_CONTAINS(refusal({.field = Field::real}), "1+2i");
  matrix = Coordinates({2, 2, 2});
  CHECK_CONTAINS(refusal({}), "rank 3");
  CHECK(read_file(folder / "a.mtx") == "old");
}

}  // namespace kiln::sparse::test
