#include <cmath>

#include "random_tensors.hpp"

namespace kiln::sparse::test {
namespace {

/// `diagonal` on the diagonal and `coupling` below it, with row and column i scaled by 1 + i mod 3.
Tensor tridiagonal(std::uint64_t order, double diagonal, Value coupling,
                   ValueType type = ValueType::f64) {
  const auto scale = [](std::uint64_t row) { return 1.0 + static_cast<double>(row % 3); };
  Coordinates entries({order, order}, type);
  for (std::uint64_t row = 0; row < order; ++row) {
    entries.add({row, row}, diagonal * scale(row) * scale(row));
    if (row == 0) continue;
    entries.add({row, row - 1}, coupling * scale(row) * scale(row - 1));
    entries.add({row - 1, row}, std::conj(coupling) * scale(row) * scale(row - 1));
  }
  return {entries, format_of("csr", type)};
}

double host_residual(const Tensor& matrix, const ValueArray& x, const ValueArray& b) {
  std::vector<Value> r(b.size());
  matrix.for_each_entry([&](Indices at, Value value) { r[at[0]] += value * x[at[1]]; });
  double r_squared = 0;
  double b_squared = 0;
  for (std::size_t row = 0; row < b.size(); ++row) {
    r_squared += std::norm(b[row] - r[row]);
    b_squared += std::norm(b[row]);
  }
  return std::sqrt(r_squared / b_squared);
}

}  // namespace

TEST_CASE("solver: converges, and reports the true residual") {
  const Tensor matrix = tridiagonal(1501, 2.0005, -1);
  const ValueArray b = Random(9).values(ValueType::f64, 1501);
  for_each_device([&](const Device& device) {
    std::uint32_t reported = 0;
    SolveOptions options{.tolerance = 1e-9};
    options.progress = [&](std::uint32_t iterations, double) { reported = iterations; };

    const Solver solver(device, matrix);
    const Solution solution = solver.solve(b, options);
    if (!solution.converged()) throw std::runtime_error(solution.explanation());

    CHECK(solution.residual <= 1e-9);
    CHECK(solution.residual / host_residual(matrix, solution.x, b) ==
          doctest::Approx(1).epsilon(1e-3));
    CHECK(solution.iterations > 600);  // More than the ring of residuals on the device holds.
    CHECK(reported == solution.iterations);
    REQUIRE(solution.history.size() == solution.iterations + 1);
    CHECK(solution.history.front() == 1);
    CHECK(solution.history.back() <= 1e-9);
    CHECK(solution.history[solution.iterations - 1] > 1e-9);

    const Solution short_one = solver.solve(b, {.max_iterations = 21});
    CHECK(short_one.status == SolveStatus::iteration_limit);
    CHECK(short_one.iterations == 21);
    CHECK(short_one.residual == doctest::Approx(solution.history[21]));
    CHECK(short_one.residual == doctest::Approx(host_residual(matrix, short_one.x, b)));
    CHECK_CONTAINS(short_one.explanation(), "did not converge in 21 iterations");
  });
}

TEST_CASE("solver: a Hermitian system in float, in extreme units") {
  const ValueType type = ValueType::complex_f32;
  const Tensor matrix = tridiagonal(333, 3e20, {0.6e20, 0.8e20}, type);
  ValueArray b = Random(10).values(type, 333);
  for (std::size_t row = 0; row < b.size(); ++row) b.set(row, b[row] * 1e30);
  for_each_device([&](const Device& device) {
    const Solver solver(device, matrix);
    const Solution solution = solver.solve(b);
    CHECK(solution.converged());
    CHECK(host_residual(matrix, solution.x, b) < 1.01e-4);

    const Solution too_exact = solver.solve(b, {.tolerance = 1e-12});
    CHECK(too_exact.status == SolveStatus::stalled);
    CHECK(too_exact.residual > 1e-9);
    CHECK_CONTAINS(too_exact.explanation(), "double precision");
  });
}

TEST_CASE("solver: trivial and wrong right-hand sides") {
  const Tensor matrix = tridiagonal(5, 4, 0);
  for_each_device([&](const Device& device) {
    const Solver solver(device, matrix);
    ValueArray b(ValueType::f64, 5);
    const Solution zero = solver.solve(b);
    CHECK(zero.converged());
    CHECK(zero.iterations == 0);
    CHECK(zero.x == b);

    b.set(1, 8);
    const Solution exact = solver.solve(b, {.tolerance = 0});
    CHECK(exact.converged());
    CHECK(exact.iterations == 1);
    CHECK(exact.x[1] == Value(0.5));

    b.set(2, NAN);
    CHECK_CONTAINS(error_of([&] { (void)solver.solve(b); }).what(), "not finite");
    b.resize(2);
    CHECK_CONTAINS(error_of([&] { (void)solver.solve(b); }).what(), "2 elements");
  });
}

TEST_CASE("solver: says why a matrix is unfit") {
  const auto refusal = [](const std::string& body) -> std::string {
    const std::string text = "%%MatrixMarket matrix coordinate real general\n" + body;
    const Tensor matrix(parse_matrix_market(text).coordinates, Format::parse("csc"));
    return error_of([&] { (void)Solver(devices().front(), matrix); }).what();
  };
  CHECK_CONTAINS(refusal("2 3 0"), "not square");
  CHECK_CONTAINS(refusal("2 2 3\n1 1 4\n2 2 4\n2 1 1"), "not symmetric: row 2, column 1 holds 1");
  CHECK_CONTAINS(refusal("2 2 2\n1 1 4\n2 2 nan"), "not finite");
  CHECK_CONTAINS(refusal("2 2 1\n1 1 4"), "not positive definite");
  CHECK_CONTAINS(refusal("2 2 4\n1 1 1\n2 2 1\n2 1 2\n1 2 2"), "not positive definite");

  // Its 2 x 2 blocks are all definite, so only the iteration can tell.
  const Tensor indefinite = tridiagonal(50, 1.5, -1);
  for_each_device([&](const Device& device) {
    const Solution solution =
        Solver(device, indefinite).solve(Random(11).values(ValueType::f64, 50));
    CHECK(solution.status == SolveStatus::not_positive_definite);
    CHECK_CONTAINS(solution.explanation(), "not positive definite");
  });
}

}  // namespace kiln::sparse::test
