#pragma once

#include <cstddef>
#include <kiln/type.hpp>
#include <span>
#include <string>

// Numbers whose format is known only at run time. Addresses need no alignment.
namespace kiln::support {

/// Holds a value of every `Scalar` exactly.
using Number = long double;

Number load_scalar(Scalar scalar, const std::byte* from);

/// Rounds to a floating format. Throws `ErrorCode::invalid_argument` if the value is beyond the
/// format's range, or is a fraction and the format an integer.
void store_scalar(Scalar scalar, Number value, std::byte* to);

/// The shortest text that reads back as the same value of that format.
std::string format_scalar(Scalar scalar, Number value);

}  // namespace kiln::support
