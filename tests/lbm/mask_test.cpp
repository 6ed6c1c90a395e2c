#include <algorithm>
#include <cmath>
#include <kiln/lbm/cases.hpp>
#include <kiln/support/npy.hpp>

#include "test_support.hpp"

namespace kiln::lbm {
namespace {

constexpr Point array_size{5, 4, 3};

/// Has no symmetry.
bool in_shape(const Point& cell) { return (cell[0] + 2 * cell[1] + 4 * cell[2]) % 7 < 2; }

/// One way in which NumPy saves `in_shape`.
struct Saving {
  std::string type;
  std::string fluid;
  std::string solid;

  [[nodiscard]] std::string bytes(std::string axes, bool fortran) const {
    std::string header = "{'descr': '" + type +
                         "', 'fortran_order': " + (fortran ? "True" : "False") + ", 'shape': (";
    for (const char axis : axes) header += std::to_string(array_size.at(axis - 'x')) + ", ";
    header += ")}\n";
    std::string file = std::string("\x93NUMPY\1\0", 8) + char(header.size()) + '\0' + header;
    if (!fortran) std::ranges::reverse(axes);
    for (int index = 0; index < (axes.size() == 3 ? 60 : 20); ++index) {
      Point cell{};
      std::int64_t rest = index;
      for (const char axis : axes) {
        cell.at(axis - 'x') = rest % array_size.at(axis - 'x');
        rest /= array_size.at(axis - 'x');
      }
      file += in_shape(cell) ? solid : fluid;
    }
    return file;
  }
};

TEST_CASE("an array is the same mask in every type, order and order of axes") {
  using namespace std::string_literals;
  const test::TempFolder folder;
  for (const Saving& saving : {Saving{"|b1", "\0"s, "\1"},
                               {"|u1", "\0"s, "\xFF"},
                               {">i2", "\0\0"s, "\0\1"s},
                               {"<i4", "\0\0\0\0"s, "\xFF\xFF\xFF\xFF"},
                               {"<f2", "\0\x80"s, "\0\x3C"s},
                               {">f4", "\x80\0\0\0"s, "\x3F\x80\0\0"s}}) {
    for (const std::string axes : {"", "zyx", "xyz", "yxz", "yzx", "yx", "xy"}) {
      for (const bool fortran : {false, true}) {
        INFO(saving.type, " ", axes, " ", fortran);
        test::write_file(folder / "A.NPY", saving.bytes(axes.empty() ? "zyx" : axes, fortran));
        const CellTest solid = Mask(folder / "A.NPY", axes).stretched_over({10, 4, 6});
        int wrong = 0;
        for (std::int64_t index = 0; index < 240; ++index) {
          const auto [x, y, z] = point_at(index, {10, 4, 6});
          wrong += solid({x, y, z}) != in_shape({x / 2, y, axes.size() == 2 ? 0 : z / 2});
        }
        CHECK(wrong == 0);
      }
    }
  }
}

TEST_CASE("an array gives a box its proportions") {
  const test::TempFolder folder;
  test::write_file(folder / "a.npy", Saving{"|b1", {'\0'}, "\1"}.bytes("zyx", false));
  Parameters parameters{.size = 8, .lattice = Lattice::d3q19, .mask = Mask(folder / "a.npy")};
  CHECK(channel(parameters, Drive::inlet).setup.size == Point{10, 8, 6});
  CHECK(cavity(parameters).setup.size == Point{10, 8, 6});
  CHECK(cylinder(parameters).setup.size == Point{41, 33, 25});
  CHECK(taylor_green(parameters).setup.size == Point{8, 8, 6});
  parameters.lattice = Lattice::d2q9;
  CHECK_CONTAINS(test::error_of([&] { cavity(parameters); }).what(), "3 cells deep");
}

TEST_CASE("an array whose meaning is not clear is refused with the cause") {
  const test::TempFolder folder;
  const auto complaint = [&](const std::vector<float>& values,
                             const std::vector<std::uint64_t>& shape, std::string_view axes = {}) {
    support::write_npy(folder / "a.npy", values, shape);
    return std::string(test::error_of([&] { const Mask mask(folder / "a.npy", axes); }).what());
  };
  CHECK_CONTAINS(complaint({0, 1, 0.25, 0}, {2, 2}), "both 1 and 0.25");
  CHECK_CONTAINS(complaint({-1, 1, 1, 1}, {2, 2}), "both -1 and 1");
  CHECK_CONTAINS(complaint({0, NAN, 0, 0}, {2, 2}), "NaN");
  CHECK_CONTAINS(complaint({0, 0, 0, 0}, {2, 2}), "fluid all over");
  CHECK_CONTAINS(complaint({2, 2, 2, 2}, {2, 2}), "solid all over");
  CHECK_CONTAINS(complaint({0, 1, 0, 0}, {4}), "shape (4)");
  CHECK_CONTAINS(complaint({0, 1, 0, 0}, {1, 2, 2, 1}), "two or three axes");
  CHECK_CONTAINS(complaint({}, {2, 0, 2}), "not empty");
  CHECK_CONTAINS(complaint({0, 1, 0, 0}, {2, 2}, "xyz"), "letters 'yx'");
  CHECK_CONTAINS(complaint({0, 1, 0, 0}, {1, 2, 2}, "xxz"), "not 'xxz'");
}

}  // namespace
}  // namespace kiln::lbm
