#pragma once

#include <kiln/backend/interfaces.hpp>

namespace host {

/// The file of `$KILN_HOST_CXX`, or else of `c++`. A bare name is looked for on `PATH`.
std::string compiler_path();

/// Builds a shared object, and describes its kernels.
kiln::backend::Binary compile(const kiln::backend::Snapshot& snapshot);

}  // namespace host
