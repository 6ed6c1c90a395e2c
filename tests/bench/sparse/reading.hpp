#pragma once

#include "bench.hpp"

namespace kiln::bench::sparse {

/// Adds the rows for reading Matrix Market files into CSR, on one core.
void measure_reading(Run& run);

}  // namespace kiln::bench::sparse
