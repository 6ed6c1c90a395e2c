#pragma once

#include <cstdint>
#include <kiln/backend/wire.hpp>
#include <string>
#include <string_view>

namespace kiln::plugin {

/// The form of a plugin's `Binary::image`: its version, then fields of kiln/backend/wire.hpp.
/// Bundles keep binaries for good, so a plugin goes on reading every version that it has written.
struct BinaryFormat {
  std::string_view name;  ///< For messages: `CUDA`.
  std::uint64_t version;  ///< The one to write. The first is 1.

  struct Opened {
    std::uint64_t version;
    backend::WireReader fields;
  };

  [[nodiscard]] backend::WireWriter start() const {
    backend::WireWriter out;
    out.number(version);
    return out;
  }

  /// Borrows `binary`. Throws `ErrorCode::bad_format` for a version that is not 1 to `version`.
  [[nodiscard]] Opened open(std::string_view binary) const {
    backend::WireReader in(binary);
    const std::uint64_t found = in.number();
    if (found >= 1 && found <= version) return {found, in};
    throw Error(ErrorCode::bad_format,
                "this " + std::string(name) + " binary has version " + std::to_string(found) +
                    ", and the plugin reads up to version " + std::to_string(version) +
                    "; upgrade it, or build again");
  }
};

}  // namespace kiln::plugin
