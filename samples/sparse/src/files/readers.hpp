#pragma once

#include <kiln/sparse/files.hpp>

#include "files/lines.hpp"

namespace kiln::sparse {

TensorFile read_matrix_market(Lines lines, ValueType type);
Coordinates read_frostt(Lines lines, ValueType type);

}  // namespace kiln::sparse
