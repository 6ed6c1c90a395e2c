#include <kiln/support/npy.hpp>

#include "fuzz.hpp"

void kiln::fuzz::read(std::string_view input) { (void)support::parse_npy(input); }
