#pragma once

#include "files/input.hpp"

namespace kiln::sparse {

constexpr bool is_gzip(std::string_view start) { return start.starts_with("\x1f\x8b"); }

/// Decompresses `start`, which has been read already, and then `rest`. Damaged data throws
/// `ErrorCode::bad_format` when it is reached.
std::unique_ptr<Input> gunzip(std::string_view start, std::unique_ptr<Input> rest);

std::string gzip(std::string_view bytes);

}  // namespace kiln::sparse
