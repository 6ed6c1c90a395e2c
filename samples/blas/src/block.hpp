#pragma once

#include <kiln/blas/operands.hpp>
#include <utility>

namespace kiln::blas {

/// The struct of the same name in common.cl.
struct Place {
  Index first;
  Index row;
  Index column;
  Index batch;

  friend bool operator==(const Place&, const Place&) = default;
};

/// A checked operand of any element type: a batch of `count` matrices. A vector is one column.
struct Block {
  RawBuffer buffer;
  Index rows;
  Index columns;
  Index count;
  Place at;
  bool conjugate = false;

  [[nodiscard]] bool empty() const { return rows == 0 || columns == 0 || count == 0; }
  [[nodiscard]] bool is_column_major() const { return at.row == 1; }

  [[nodiscard]] Block transposed() const {
    return {buffer, columns, rows, count, {at.first, at.column, at.row, at.batch}, conjugate};
  }
  [[nodiscard]] Block with_rows(Index first, Index size) const {
    return part(&Block::rows, first * at.row, size);
  }
  [[nodiscard]] Block with_columns(Index first, Index size) const {
    return part(&Block::columns, first * at.column, size);
  }
  [[nodiscard]] Block with_matrices(Index first, Index size) const {
    return part(&Block::count, first * at.batch, size);
  }

 private:
  [[nodiscard]] Block part(Index Block::* extent, Index skipped, Index size) const {
    Block result = *this;
    result.*extent = size;
    result.at.first += skipped;
    return result;
  }
};

constexpr Index divide_up(Index count, Index step) { return (count + step - 1) / step; }
constexpr Index round_up(Index count, Index step) { return divide_up(count, step) * step; }

}  // namespace kiln::blas
