#pragma once

#include "request.hpp"

#include <kiln/backend/binary.hpp>

namespace kiln::clc {

/// Runs the front end and every pass. With `Request::stop_after`, the image is LLVM IR as text.
///
/// Throws `BuildError` for a fault in the source and `std::invalid_argument` for one in the
/// request. Call it once in a process: it sets LLVM's global options and leaves its memory to the
/// exit.
backend::Binary compile(const Request& request, const std::string& source);

}  // namespace kiln::clc
