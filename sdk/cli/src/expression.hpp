#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace kiln::cli {

/// Macro names and their text.
using Names = std::map<std::string, std::string, std::less<>>;

/// Evaluates 64-bit integer arithmetic written as in C, with the operators
/// `! - * / % + << >> < <= > >= == != & | && ||` and up to 64 levels of nesting. Throws
/// `ErrorCode::invalid_argument` on bad syntax, an unknown name, overflow or division by zero.
std::int64_t evaluate(std::string_view expression, const Names& names);

/// Throws as `evaluate` does, but only on bad syntax.
void check_syntax(std::string_view expression);

}  // namespace kiln::cli
