#pragma once

#include <kiln/support/command_line.hpp>
#include <string>

namespace kiln::support {

/// From now on, a bad memory access or an abort on any thread ends the process as a failure with
/// this message, and under --json with the report as it is now. A kernel on a CPU device runs
/// inside the process, so its faults would otherwise kill it without a word.
///
/// Call it after building, as drivers' compilers install handlers of their own, and while no
/// kernel runs.
void explain_crashes(const Context& context, const std::string& message);

}  // namespace kiln::support
