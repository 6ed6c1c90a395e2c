// The command line's argument values, and the integer expressions in them.
#include "expression.hpp"
#include "fuzz.hpp"
#include "value.hpp"

void kiln::fuzz::read(std::string_view input) {
  attempt([&] { cli::parse_value(input); });
  cli::evaluate(input, {{"N", "64"}, {"SELF", "SELF + 1"}});
}
