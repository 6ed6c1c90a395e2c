#pragma once

#include <cstdint>
#include <kiln/buffer.hpp>
#include <utility>

// How the routines see a buffer. These are plain values that copy no data; all counts are in
// elements, and the routine that is given one checks it.
namespace kiln::blas {

using Index = std::int64_t;

/// `size` elements, `increment` apart. As in BLAS, `offset` is the lowest position used, so a
/// negative increment starts at the far end and walks back to `offset`.
template <class T>
struct Vector {
  /// The whole buffer.
  Vector(const Buffer<T>& buffer) : buffer(buffer), size(static_cast<Index>(buffer.size())) {}
  Vector(Buffer<T> buffer, Index size, Index increment = 1, Index offset = 0)
      : buffer(std::move(buffer)), size(size), increment(increment), offset(offset) {}

  Buffer<T> buffer;
  Index size;
  Index increment = 1;
  Index offset = 0;
};

/// Where a reduction leaves its result.
template <class T>
struct Element {
  Element(Buffer<T> buffer, Index offset = 0) : buffer(std::move(buffer)), offset(offset) {}

  Buffer<T> buffer;
  Index offset;
};

enum class Layout { row_major, column_major };

/// The operands of one call may differ in layout.
template <class T>
struct Matrix {
  /// With no gaps between rows or columns.
  Matrix(Buffer<T> buffer, Layout layout, Index rows, Index columns)
      : Matrix(std::move(buffer), layout, rows, columns,
               layout == Layout::row_major ? columns : rows) {}
  Matrix(Buffer<T> buffer, Layout layout, Index rows, Index columns, Index leading_dimension,
         Index offset = 0)
      : buffer(std::move(buffer)),
        layout(layout),
        rows(rows),
        columns(columns),
        leading_dimension(leading_dimension),
        offset(offset) {}

  /// BLAS's `Trans`.
  [[nodiscard]] Matrix transposed() const {
    Matrix result = *this;
    result.layout = layout == Layout::row_major ? Layout::column_major : Layout::row_major;
    std::swap(result.rows, result.columns);
    return result;
  }
  /// For inputs only. Has no effect on real numbers.
  [[nodiscard]] Matrix conjugated() const {
    Matrix result = *this;
    result.conjugate = !conjugate;
    return result;
  }
  /// BLAS's `ConjTrans`.
  [[nodiscard]] Matrix adjoint() const { return transposed().conjugated(); }

  Buffer<T> buffer;
  Layout layout;
  Index rows;
  Index columns;
  Index leading_dimension;  ///< From one row to the next if row-major, else from column to column.
  Index offset;
  bool conjugate = false;
};

/// Matrices of one shape, `stride` apart. An input with a stride of 0 serves the whole batch.
template <class T>
struct Batch {
  Matrix<T> first;
  Index stride;
};

}  // namespace kiln::blas
