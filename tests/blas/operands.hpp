#pragma once

#include <cblas.h>

#include <kiln/blas.hpp>
#include <limits>
#include <random>
#include <test_support.hpp>

// Random operands that exist twice: on the device in the type under test, and on the host as
// complex doubles, where OpenBLAS computes the reference.
namespace kiln::blas::testing {

using Wide = std::complex<double>;

template <class T>
constexpr bool is_complex = type_of<T>.lanes == 2;

/// Runs `body(library, queue)` on every device that has the precision.
template <class T, class Body>
void for_each_library(const Body& body, const Options& options = {}) {
  test::for_each_device([&](const Device& device) {
    if (type_of<T>.scalar == Scalar::f64 && !device.info().fp64) return test::skip("no doubles");
    body(Library<T>(device, options), device.queue());
  });
}

/// Calls `body` for each device and element type. Most of its time goes on compiling, so the calls
/// for GPUs run at once, which also tests that threads can share a device.
void for_each_device_and_type(const std::function<void(const Device&, Type)>& body);

/// Runs a generic `body(library, queue)` on every device, in every type.
template <class Body>
void for_each_type(const Body& body, const Options& options = {}) {
  for_each_device_and_type([&](const Device& device, Type type) {
    const auto run_if_wanted = [&]<class T>(T) {
      if (type == type_of<T>) body(Library<T>(device, options), device.create_queue());
    };
    run_if_wanted(float{});
    run_if_wanted(double{});
    run_if_wanted(std::complex<float>{});
    run_if_wanted(std::complex<double>{});
  });
}

/// What lies between and around an operand's elements. A routine that reads an input's NaN spoils
/// its result; an output's guard value must survive exactly.
enum class Use { input, output };

/// The host's copy of a buffer.
struct Mirror {
  RawBuffer buffer;
  std::vector<Wide> values;
  std::vector<bool> used;
  Index offset = 0;

  /// Where OpenBLAS is to start.
  Wide* data() { return values.data() + offset; }
  /// Sets every element, on the device and in `values`.
  void fill(Wide on_device, Wide on_host);
  /// Checks that the device's elements are within the rounding error of a sum of `terms` products
  /// of the host's, and that its guards are intact.
  void check(Index terms) const;
};

struct TestVector : Mirror {
  Index size;
  Index increment;

  template <class T>
  operator Vector<T>() const {
    return {buffer.as<T>(), size, increment, offset};
  }
};

/// A batch of op(stored matrix), which is `rows` x `columns`.
struct TestMatrix : Mirror {
  Index rows;
  Index columns;
  CBLAS_ORDER order;
  CBLAS_TRANSPOSE op;
  Index leading_dimension;
  Index stride;

  [[nodiscard]] bool transposed() const { return op == CblasTrans || op == CblasConjTrans; }
  [[nodiscard]] Index stored_rows() const { return transposed() ? columns : rows; }
  [[nodiscard]] Index stored_columns() const { return transposed() ? rows : columns; }

  template <class T>
  operator Matrix<T>() const {
    Matrix<T> stored(buffer.as<T>(),
                     order == CblasRowMajor ? Layout::row_major : Layout::column_major,
                     stored_rows(), stored_columns(), leading_dimension, offset);
    if (op == CblasConjTrans || op == CblasConjNoTrans) stored = stored.conjugated();
    return transposed() ? stored.transposed() : stored;
  }
};

/// Draws operands from a seed. Half of the draws are `tidy`: contiguous and aligned, which is what
/// the kernels' fast paths need.
class Draw {
 public:
  Draw(const Queue& queue, Type type, unsigned seed);

  bool tidy;

  Index between(Index least, Index most);
  /// From 0 to `most`, with small sizes as likely as large ones.
  Index size(Index most);
  /// Often 0 or 1.
  Wide scalar();
  CBLAS_ORDER order();
  CBLAS_TRANSPOSE op();

  TestVector vector(Index size, Use use);
  TestVector vector(Index size, Use use, Index increment);
  TestMatrix matrix(Index rows, Index columns, CBLAS_ORDER order, CBLAS_TRANSPOSE op, Use use,
                    Index count = 1, bool shared = false);

 private:
  Wide number();
  /// Elements at `offset + i * steps[0] + ...` for all indices below `extents`.
  Mirror mirror(std::array<Index, 3> extents, std::array<Index, 3> steps, Use use);

  Device device_;
  Type type_;
  std::mt19937 random_;
};

/// Exact for what `Draw` gives.
template <class T>
T narrow(Wide value) {
  if constexpr (is_complex<T>) {
    return T(value);
  } else {
    return static_cast<T>(value.real());
  }
}

/// The error allowed in a sum of `terms` products of random numbers from -1 to 1.
double error_bound(Type type, Index terms);

/// How many random cases to run.
unsigned rounds(unsigned usual);

inline const double not_a_number = std::numeric_limits<double>::quiet_NaN();

}  // namespace kiln::blas::testing
