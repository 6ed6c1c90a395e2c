#pragma once

#include "targets/target.hpp"

namespace kiln::clc {

/// The name under which Clang finds `builtin_header`.
inline constexpr std::string_view builtin_header_name = "/<kiln>/builtins.h";

/// Clang's `-cc1` arguments, without an input. Throws `BuildError` for an option that the target
/// does not know; reflection leaves that judgement to the device's own compiler.
std::vector<std::string> clang_arguments(const Request& request, const Target& target);

/// OpenCL's types and macros, and Kiln's own built-ins. Clang declares the others on demand.
std::string builtin_header(const Target& target);

}  // namespace kiln::clc
