#pragma once

#include <filesystem>
#include <kiln/backend/binary.hpp>
#include <kiln/backend/snapshot.hpp>

namespace kiln::detail {

/// Where `kiln-clc` should be: `$KILN_CLC`, or among the programs installed with libkiln.
std::filesystem::path clc_path();

/// Compiles OpenCL C in a process of its own. A crash or a hang is `ErrorCode::build_failed`, a
/// missing program `ErrorCode::unavailable`, and a request that it does not know `unsupported`.
backend::Binary run_clc(const backend::Snapshot& snapshot, std::string_view output,
                        const std::vector<std::string>& features);

}  // namespace kiln::detail
