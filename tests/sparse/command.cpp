#include <fmt/format.h>

#include <cstdlib>
#include <kiln/support/image.hpp>
#include <kiln/support/npy.hpp>
#include <sstream>

#include "random_tensors.hpp"

namespace kiln::sparse::test {
namespace {

/// A folder with `a.mtx`, which is [[4, 1, 0], [1, 3, 0], [0, 0, 2]], in which to run the command.
struct Workplace : TempFolder {
  Workplace() {
    write_file(
        *this / "a.mtx",
        "%%MatrixMarket matrix coordinate real symmetric\n3 3 4\n1 1 4\n2 1 1\n2 2 3\n3 3 2\n");
  }

  Outcome expect(int status, std::vector<std::string> arguments) const {  // NOLINT(*-nodiscard)
    arguments.insert(arguments.begin(), "kiln-sparse");
    Outcome outcome = run(arguments, {{"KILN_DEVICE", devices().front().info().selector}}, path());
    CHECK_MESSAGE(outcome.status == status, arguments[1], " ", arguments[2], ": ", outcome.err);
    return outcome;
  }

  [[nodiscard]] std::vector<double> numbers(const char* name) const {
    return support::read_npy(*this / name).as<double>();
  }
};

double member(const Outcome& outcome, std::string_view key) {
  const std::string label = fmt::format("\"{}\": ", key);
  const std::size_t at = outcome.out.find(label);
  REQUIRE_MESSAGE(at != std::string::npos, label, " is not in ", outcome.out);
  return std::stod(outcome.out.substr(at + label.size()));
}

}  // namespace

TEST_CASE("command: spmv, spmm and ttv") {
  const Workplace here;
  support::write_npy(here / "x.npy", std::vector{1, 2, 3});
  const Outcome spmv =
      here.expect(0, {"spmv", "a.mtx", "--x", "x.npy", "--out", "y.npy", "--json"});
  CHECK(member(spmv, "rows") == 3);
  CHECK(member(spmv, "cols") == 3);
  CHECK(member(spmv, "entries") == 5);
  CHECK(member(spmv, "planning_seconds") > 0);
  CHECK(member(spmv, "product_seconds") > 0);
  CHECK(here.numbers("y.npy") == std::vector{6.0, 7.0, 6.0});

  here.expect(0, {"spmv", "a.mtx", "--format", "csc", "--out", "y.mtx"});
  CHECK(read_file(here / "y.mtx") == "%%MatrixMarket matrix array real general\n3 1\n5\n4\n2\n");

  support::write_npy(here / "block.npy", std::vector{1.0, 0.0, 0.0, 1.0, 1.0, 1.0}, {3, 2});
  here.expect(0, {"spmm", "a.mtx", "--x", "block.npy", "--out", "y.npy"});
  CHECK(here.numbers("y.npy") == std::vector{4.0, 1.0, 1.0, 3.0, 2.0, 2.0});

  write_file(here / "t.tns", "1 1 1 1\n1 1 3 2\n2 2 2 5\n");
  here.expect(0, {"ttv", "t.tns", "--x", "y.mtx", "--out", "y.npy"});
  CHECK(support::read_npy(here / "y.npy").shape == Sizes{2, 2});
  CHECK(here.numbers("y.npy") == std::vector{9.0, 0.0, 0.0, 20.0});

  write_file(here / "c.mtx", "%%MatrixMarket matrix coordinate complex general\n1 3 1\n1 2 1 -1\n");
  here.expect(0, {"spmv", "c.mtx", "--x", "x.npy", "--precision", "float", "--out", "y.npy"});
  CHECK(support::read_npy(here / "y.npy").as<Value>() == std::vector<Value>{{2, -2}});
}

TEST_CASE("command: solve") {
  const Workplace here;
  support::write_npy(here / "b.npy", std::vector{6.0, 7.0, 6.0});
  const Outcome solved = here.expect(
      0, {"solve", "a.mtx", "--rhs", "b.npy", "--out", "x.npy", "--history", "h.csv", "--json"});
  CHECK_CONTAINS(solved.out, "\"converged\": true");
  CHECK(member(solved, "iterations") == 3);
  CHECK(member(solved, "planning_seconds") > 0);
  CHECK(member(solved, "residual") < 1e-8);
  CHECK(here.numbers("x.npy")[1] == doctest::Approx(2));
  CHECK(read_file(here / "h.csv").starts_with("iteration,residual\n0,1\n1,0."));

  const Outcome cut =
      here.expect(1, {"solve", "a.mtx", "--max-iterations", "1", "--out", "x.npy", "--json"});
  CHECK_CONTAINS(cut.out, "\"converged\": false");
  CHECK_CONTAINS(cut.err, "did not converge");
  CHECK(here.numbers("x.npy")[1] == doctest::Approx(2));

  write_file(here / "wide.mtx", "%%MatrixMarket matrix coordinate real general\n2 3 0\n");
  CHECK_CONTAINS(here.expect(1, {"solve", "wide.mtx"}).err, "not square");
}

TEST_CASE("command: info and convert") {
  const Workplace here;
  here.expect(0, {"convert", "a.mtx", "b.mtx.gz", "--symmetry", "general"});
  const Outcome info =
      here.expect(0, {"info", "b.mtx.gz", "--png", "a.png", "--png-size", "6", "--json"});
  CHECK_CONTAINS(info.out, "\"symmetry\": \"general\"");
  CHECK(member(info, "min") == 1);
  CHECK(member(info, "max") == 2);
  CHECK(member(info, "deviation") == doctest::Approx(std::sqrt(2.0) / 3));
  CHECK(member(info, "csr") == 76);
  CHECK(member(info, "dense") == 72);

  const support::Image image = support::read_png(here / "a.png");
  const support::Colour white{255, 255, 255};
  REQUIRE(image.width == 6);
  CHECK(image.at(3, 0) != white);
  CHECK(image.at(4, 0) == white);

  write_file(here / "vast.tns", "1 1 1\n900000000000 900000000000 1\n");
  CHECK(member(here.expect(0, {"info", "vast.tns", "--png", "a.png", "--json"}), "dcsr") == 68);
  CHECK_CONTAINS(here.expect(1, {"spmv", "vast.tns"}).err, "this machine has");
}

TEST_CASE("command: mistakes") {
  const Workplace here;
  CHECK_CONTAINS(here.expect(2, {"spmv", "a.mtx", "--format", "ell"}).err, "not a format");
  CHECK_CONTAINS(here.expect(2, {"spmv", "a.mtx", "--out", "./a.mtx"}).err, "is the input");
  CHECK_CONTAINS(here.expect(2, {"solve", "a.mtx", "--tol=-1"}).err, "--tol");
  CHECK_CONTAINS(here.expect(1, {"spmv", "b.mtx"}).err, "b.mtx");
  CHECK_CONTAINS(here.expect(1, {"ttv", "a.mtx"}).err, "rank 3");
  support::write_npy(here / "x.npy", std::vector{1.0, 2.0});
  CHECK_CONTAINS(here.expect(1, {"spmv", "a.mtx", "--x", "x.npy"}).err, "vector of 3 elements");
}

TEST_CASE("command: an output names no other file, and has the format of its name") {
  const Workplace here;
  here.expect(0, {"spmv", "a.mtx", "--out", "X.MTX"});
  CHECK(read_file(here / "X.MTX").starts_with("%%MatrixMarket"));
  here.expect(0, {"spmv", "a.mtx", "--x", "X.MTX", "--out", "Y.NPY"});
  CHECK(here.numbers("Y.NPY") == std::vector{24.0, 17.0, 4.0});

  std::filesystem::create_symlink("a.mtx", here / "link.mtx");
  using Words = std::vector<std::string>;
  for (const Words& words : {Words{"convert", "a.mtx", "link.mtx"},
                             Words{"spmv", "a.mtx", "--x", "Y.NPY", "--out", "./Y.NPY"},
                             Words{"solve", "a.mtx", "--rhs", "Y.NPY", "--history", "Y.NPY"},
                             Words{"solve", "a.mtx", "--out", "new", "--history", "./new"}}) {
    CHECK_CONTAINS(here.expect(2, words).err, "both name");
  }
  for (const Words& words :
       {Words{"convert", "a.mtx", "o.npy"}, Words{"convert", "a.mtx", "o.CSV.gz"},
        Words{"spmv", "a.mtx", "--out", "o.csv"}, Words{"spmv", "a.mtx", "--out", "o.npy.gz"},
        Words{"solve", "a.mtx", "--history", "o.npy"}, Words{"info", "a.mtx", "--png", "o.svg"}}) {
    CHECK_CONTAINS(here.expect(2, words).err, "end it in");
  }

  const Outcome full =
      run({"sh", "-c", "\"$0\" solve a.mtx --history /dev/fd/7 --out x.npy 7>/dev/full",
           build_path("bin/kiln-sparse")},
          {{"KILN_DEVICE", devices().front().info().selector}}, here.path());
  CHECK(full.status == 1);
  CHECK(here.numbers("x.npy")[2] == doctest::Approx(0.5));
}

TEST_CASE("command: a file's sizes alone do not get gigabytes") {
  const Workplace here;
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  write_file(here / "tall.mtx", banner + "70000000 1 1\n1 1 1\n");
  write_file(here / "square.mtx", banner + "30000 30000 1\n1 1 1\n");
  write_file(here / "cube.tns", "20000 20000 2 1\n");
  support::write_npy(here / "row.npy", std::vector(10'000, 1.0), {1, 10'000});
  write_file(here / "column.mtx", banner + "1000000 1 1\n1 1 1\n");
  using Words = std::vector<std::string>;
  for (const Words& words :
       {Words{"spmv", "tall.mtx"}, Words{"solve", "tall.mtx"}, Words{"ttv", "cube.tns"},
        Words{"spmv", "square.mtx", "--format", "dense"},
        Words{"spmm", "a.mtx", "--x", "square.mtx"}, Words{"spmm", "column.mtx", "--x", "row.npy"},
        Words{"convert", "square.mtx", "o.mtx", "--layout", "array"}}) {
    CHECK_CONTAINS(here.expect(1, words).err, "give --trust-sizes");
  }
  CHECK(member(here.expect(0, {"spmv", "column.mtx", "--json"}), "norm") == 1);
  // Trusted, it gets as far as the next check.
  CHECK_CONTAINS(
      here.expect(1, {"spmv", "tall.mtx", "--format", "dcsr", "--x", "row.npy", "--trust-sizes"})
          .err,
      "a vector of 1 elements");
}

// docs/sparse.md describes the folder.
TEST_CASE("command: a collection of real matrices gives its expected values") {
  const char* const folder = std::getenv("KILN_TEST_MATRICES");
  if (folder == nullptr) return skip("KILN_TEST_MATRICES does not name a folder of matrices");
  const Workplace here;
  std::istringstream table(read_file(std::filesystem::path(folder) / "EXPECTED.tsv"));
  std::string name, field, symmetry, definite;
  double rows = 0, columns = 0, entries = 0, norm = 0;
  std::getline(table, name);
  while (table >> name >> rows >> columns >> entries >> field >> symmetry >> definite >> norm) {
    CAPTURE(name);
    const std::string file = std::filesystem::absolute(folder) / name;
    std::vector<double> x(static_cast<std::size_t>(columns));
    for (std::size_t at = 0; at < x.size(); ++at) x[at] = 1 + static_cast<double>(at % 7) / 8;
    support::write_npy(here / "x.npy", x);

    const Outcome product = here.expect(0, {"spmv", file, "--x", "x.npy", "--json"});
    CHECK(member(product, "rows") == rows);
    CHECK(member(product, "cols") == columns);
    CHECK(member(product, "entries") == entries);
    CHECK(std::abs(member(product, "norm") - norm) <= 1e-12 * norm);
    const Banner banner = read_tensor(file).banner;
    CHECK(std::string(to_string(banner.field)) == field);
    CHECK(std::string(to_string(banner.symmetry)) == symmetry);
    here.expect(definite == "yes" ? 0 : 1, {"solve", file});
  }
  CHECK(table.eof());
}

}  // namespace kiln::sparse::test
