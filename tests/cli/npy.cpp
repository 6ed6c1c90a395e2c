#include <kiln/support/npy.hpp>

#include "test_support.hpp"

namespace kiln::test {
namespace {

std::string npy_with(const std::string& header) {
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header +
         "12345678";
}

}  // namespace

// NumPy wrote the files. Each holds arange(24).reshape(2, 3, 4).
TEST_CASE("npy files of every version, order and byte order read alike") {
  std::vector<std::complex<double>> expected(24);
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = static_cast<double>(i);
  for (const std::string name : {"v1-f4", "v2-i2-fortran", "v3-c16-big", "v1-f2-big-fortran"}) {
    INFO(name);
    const support::NpyArray array = support::read_npy(data_path("cli/" + name + ".npy"));
    CHECK(array.shape == std::vector<std::uint64_t>{2, 3, 4});
    CHECK(array.as<std::complex<double>>() == expected);
  }
  CHECK(support::read_npy(data_path("cli/v1-bool-scalar.npy")).as<int>() == std::vector{1});
  CHECK_THROWS_AS(std::ignore = support::read_npy(data_path("cli/v3-c16-big.npy")).as<double>(),
                  Error);
}

TEST_CASE("npy files are written as NumPy writes them") {
  const TempFolder folder;
  const support::NpyArray array = support::read_npy(data_path("cli/v1-f4.npy"));
  support::write_npy(folder / "a.npy", array.as<float>(), array.shape);
  CHECK(read_file(folder / "a.npy") == read_file(data_path("cli/v1-f4.npy")));

  support::write_npy(folder / "empty.npy", std::vector<int>{});
  CHECK(support::read_npy(folder / "empty.npy").shape == std::vector<std::uint64_t>{0});
}

TEST_CASE("a damaged npy file is refused with the reason") {
  const std::string whole = read_file(data_path("cli/v2-i2-fortran.npy"));
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CHECK(error_of([&] { support::parse_npy(whole.substr(0, size)); }).code() ==
          ErrorCode::bad_format);
  }
  const std::pair<const char*, const char*> cases[] = {
      {"{'descr': '|O', 'fortran_order': False, 'shape': ()}", "'|O'"},
      {"{'descr': [('a', '<i4')], 'fortran_order': False, 'shape': ()}", "records"},
      {"{'descr': '<i4', 'fortran_order': False, 'shape': (4294967296, 4294967296)}", "too large"},
      {"{'descr': '<i4', 'fortran_order': False, 'shape': (1000000000000,)}", "cut short"},
      {"{'descr': '<i4', 'fortran_order': False, 'shape': (-1,)}", "damaged"},
      {"{'descr': '<i4', 'shape': (1,)}", "lacks"},
  };
  for (const auto& row : cases)
    CHECK_CONTAINS(error_of([&] { support::parse_npy(npy_with(row.first)); }).what(), row.second);
}

}  // namespace kiln::test
