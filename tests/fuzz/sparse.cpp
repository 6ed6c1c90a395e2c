// The sparse sample's readers: Matrix Market and FROSTT, plain or gzipped.
#include <kiln/sparse/files.hpp>

#include "fuzz.hpp"

void kiln::fuzz::read(std::string_view input) {
  attempt([&] { sparse::parse_matrix_market(input); });
  sparse::parse_frostt(input);
}
