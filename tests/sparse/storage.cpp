#include "random_tensors.hpp"

namespace kiln::sparse::test {
namespace {

bool same_storage(const Tensor& one, const Tensor& other) {
  return one.levels() == other.levels() && one.values() == other.values();
}

/// Checks that the insertion is refused for `cause` and leaves no trace.
void check_refused(Tensor& tensor, const Sizes& indices, Value value, const std::string& cause) {
  const Tensor before = tensor;
  CHECK_CONTAINS(error_of([&] { tensor.insert(indices, value); }).what(), cause);
  CHECK(same_storage(tensor, before));
}

}  // namespace

TEST_CASE("storage: the named formats have their textbook arrays") {
  Coordinates entries({4, 3});
  entries.add({3, 0}, 4.0);
  entries.add({0, 2}, 1.0);
  entries.add({0, 0}, 1.0);
  entries.add({0, 2}, 1.0);  // A duplicate: the two are summed.
  const Tensor csr(entries, Format::parse("csr"));
  const Tensor dcsc = csr.convert(Format::parse("dcsc"));

  CHECK(to_vector(csr.levels()[1].pointers()) == Sizes{0, 2, 2, 2, 3});
  CHECK(to_vector(csr.levels()[1].indices()) == Sizes{0, 2, 0});
  CHECK(csr.values() == ValueArray(ValueType::f64, std::vector<Value>{1, 2, 4}));
  CHECK(csr.bytes() == 5 * 4 + 3 * 4 + 3 * 8);

  CHECK(to_vector(dcsc.levels()[0].pointers()) == Sizes{0, 2});
  CHECK(to_vector(dcsc.levels()[0].indices()) == Sizes{0, 2});
  CHECK(to_vector(dcsc.levels()[1].pointers()) == Sizes{0, 2, 3});
  CHECK(to_vector(dcsc.levels()[1].indices()) == Sizes{0, 3, 0});

  const std::vector<Value> dense{1, 0, 2, 0, 0, 0, 0, 0, 0, 4, 0, 0};
  CHECK(csr.convert(Format::parse("dense")).values() == ValueArray(ValueType::f64, dense));
}

TEST_CASE("storage: random tensors round-trip through every format and width") {
  Random random(1);
  for (std::size_t rank = 0; rank <= 4; ++rank) {
    const std::vector<Format> formats = all_formats(rank);
    for (Format format : formats) {
      // Rank 4 has so many formats that each takes one random pair of widths.
      for (int widths = 0; widths < (rank < 4 || thorough() ? 16 : 1); ++widths) {
        format.pointer_width = all_widths.at(rank < 4 ? widths / 4 : random.below(4));
        format.index_width = all_widths.at(rank < 4 ? widths % 4 : random.below(4));
        format.value_type = all_types.at(random.below(4));
        Sizes sizes(rank);
        for (std::uint64_t& size : sizes) size = random.below(20) == 0 ? 0 : 1 + random.below(6);
        Coordinates original = random.tensor(sizes, format.value_type, random.below(40));
        const Entries expected = nonzeros(original);
        INFO(format.name(), " with widths ", widths);

        const Tensor tensor(original, format);
        CHECK(nonzeros(tensor.to_coordinates()) == expected);
        CHECK(bytes_in(format, original) == static_cast<double>(tensor.bytes()));
        for (const auto& [indices, value] : expected) CHECK(tensor.at(indices) == value);

        Format other = formats[random.below(formats.size())];
        other.value_type = ValueType::complex_f64;
        CHECK(nonzeros(tensor.convert(other).convert(format).to_coordinates()) == expected);
      }
    }
  }
}

TEST_CASE("storage: sorting copes with many entries and with indices of 64 bits") {
  Random random(2);
  for (const Sizes& sizes : {Sizes{300, 200}, Sizes{3, 100'000}, Sizes{~0UL, 5, 1UL << 40}}) {
    const Coordinates original = random.tensor(sizes, ValueType::f32, 8000);
    const Tensor tensor(original,
                        format_of("csf", ValueType::f32, Width::u16, Width::u64, sizes.size()));
    CHECK(nonzeros(tensor.to_coordinates()) == nonzeros(original));
  }
}

TEST_CASE("storage: duplicates are summed in the order given") {
  Coordinates entries({50, 50});
  for (const double term : {1e17, -1e17, 1.0}) {
    for (std::uint64_t at = 50; at-- > 0;) entries.add({at, at}, term);
  }
  entries.sort_and_sum();
  CHECK(entries.values() == ValueArray(ValueType::f64, std::vector<Value>(50, 1)));
}

TEST_CASE("storage: insertion gives what coordinates give") {
  Format format = Format::parse("csc");
  format.index_width = Width::u16;
  format.value_type = ValueType::f32;
  Tensor matrix({1000, 3}, format);
  matrix.insert({7, 0}, 1.5);  // By columns, as CSC stores them.
  matrix.insert({900, 0}, 2.5);
  matrix.insert({3, 2}, -1.0);
  matrix.finish();

  CHECK(same_storage(matrix, Tensor(matrix.to_coordinates(), format)));
  CHECK(to_vector(matrix.levels()[1].pointers()) == Sizes{0, 2, 2, 3});
  CHECK(matrix.at({900, 0}) == Value(2.5));
  CHECK(matrix.at({900, 1}) == Value(0));
  check_refused(matrix, {4, 2}, 1, "finished");
}

TEST_CASE("storage: a refused insertion leaves the tensor usable") {
  for (const char* name : {"csr", "dcsr"}) {
    Tensor matrix({200, 1000}, format_of(name, ValueType::f32, Width::u8, Width::u8));
    matrix.insert({2, 5}, 1);
    check_refused(matrix, {2, 5}, 1, "out of order");
    check_refused(matrix, {1, 9}, 1, "out of order");
    check_refused(matrix, {200, 0}, 1, "out of range");
    check_refused(matrix, {3}, 1, "out of range");
    check_refused(matrix, {9, 256}, 1, "too large for 8-bit indices");
    check_refused(matrix, {9, 0}, 1e300, "too large for a float");
    check_refused(matrix, {9, 0}, {1, 1}, "complex");
    CHECK_CONTAINS(error_of([&] { (void)matrix.to_coordinates(); }).what(), "finish()");

    for (std::uint64_t column = 2; column < 256; ++column) matrix.insert({3, column}, 2);
    check_refused(matrix, {4, 0}, 1, "too large for 8-bit pointers");
    matrix.finish();
    CHECK(matrix.to_coordinates().entries() == 255);
    CHECK(matrix.at({3, 255}) == Value(2));
  }
}

TEST_CASE("storage: a level checks what is appended") {
  Level level(LevelType::compressed, 300, Width::u8, Width::u8);
  level.append_index(7);
  CHECK_CONTAINS(error_of([&] { level.append_index(7); }).what(), "out of order");
  CHECK_CONTAINS(error_of([&] { level.append_index(256); }).what(), "8-bit indices");
  CHECK_CONTAINS(error_of([&] { level.append_index(300); }).what(), "out of range");
  level.append_pointer(1, 2);
  CHECK_CONTAINS(error_of([&] { level.append_pointer(0); }).what(), "out of order");
  CHECK_CONTAINS(error_of([&] { level.append_pointer(256); }).what(), "8-bit pointers");
  CHECK(error_of([&] { level.append_pointer(1, ~0UL); }).code() == ErrorCode::out_of_memory);
  level.append_index(3);

  IndexArray more(Width::u32);
  for (const std::uint64_t index : {5, 4, 9, 256}) more.push_back(index);
  CHECK_CONTAINS(error_of([&] { level.append_indices(more, 0, 3); }).what(), "out of order");
  CHECK_CONTAINS(error_of([&] { level.append_indices(more, 1, 4); }).what(), "8-bit indices");
  level.append_indices(more, 1, 3);
  CHECK(to_vector(level.pointers()) == Sizes{0, 1, 1});
  CHECK(to_vector(level.indices()) == Sizes{7, 3, 4, 9});
}

TEST_CASE("storage: dense levels beyond memory are refused, and compressed ones are not") {
  Coordinates entries({1UL << 50, 1UL << 50});
  entries.add({1UL << 49, 3}, 1);
  for (const char* name : {"dense", "csr", "cd"}) {
    const Format format = format_of(name, ValueType::f64, Width::u32, Width::u64);
    CHECK(error_of([&] { (void)Tensor(entries, format); }).code() == ErrorCode::out_of_memory);
  }
  CHECK(Tensor(entries, format_of("dcsr", ValueType::f64, Width::u8, Width::u64)).bytes() == 28);
}

TEST_CASE("storage: formats are parsed and named") {
  for (const Format& format : all_formats(3)) CHECK(Format::parse(format.name(), 3) == format);
  CHECK(Format::parse("DC:1,0").name() == "csc");
  CHECK_CONTAINS(error_of([] { Format::parse("coo"); }).what(), "not a format");
  CHECK_CONTAINS(error_of([] { Format::parse("csr", 3); }).what(), "rank 3");
  CHECK_CONTAINS(error_of([] { Format::parse("dc:1,1"); }).what(), "once");
}

}  // namespace kiln::sparse::test
