#pragma once

#include <kiln/lbm/ranks.hpp>
#include <kiln/support/files.hpp>

namespace kiln::lbm {

/// Runs `produce` on every rank, as it may gather from them, and keeps what the root's writes.
inline void write_on_root(const Ranks& ranks, const std::filesystem::path& file,
                          const std::function<void(const support::ByteSink&)>& produce) {
  if (ranks.is_root()) {
    support::stream_file(file, produce);
  } else {
    produce([](std::string_view) {});
  }
}

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace kiln::lbm
