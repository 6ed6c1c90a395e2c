#pragma once

#include <string>
#include <string_view>

// Mends the build logs of NVIDIA's driver, as 580 writes them. Other logs pass unchanged.
namespace kiln::opencl {

/// NVIDIA's compiler ignores `#line` and reports `<kernel>:N`, a line of the whole text. Rewrites
/// each such place in `log` to the file and line that the directives in `text` give it.
std::string with_users_lines(std::string log, std::string_view text);

/// Drops the warning that NVIDIA's compiler gives for every kernel, about an attribute of its own.
std::string without_noise(std::string_view log);

}  // namespace kiln::opencl
