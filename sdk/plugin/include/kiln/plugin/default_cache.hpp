#pragma once

#include <kiln/backend/file_identity.hpp>
#include <kiln/backend/interfaces.hpp>
#include <string>
#include <string_view>

namespace kiln::plugin {

/// The cache of a plugin that brings none, and a base for one that changes a part: binaries depend
/// on the plugin's own file, suit only their own target, and are trusted once the checksum holds.
class DefaultCache : public backend::Cache {
 public:
  [[nodiscard]] std::string toolchain(backend::Device*, std::string_view) const override {
    return {};
  }
  [[nodiscard]] std::uint32_t rank(std::string_view device_target,
                                   std::string_view binary_target) const override {
    return device_target == binary_target ? 1 : 0;
  }
  void check(std::string_view) const override {}
};

/// A line for `Cache::toolchain` that changes whenever the file at `path` does.
inline std::string toolchain_file(const std::string& name, const std::string& path) {
  return name + "=" + backend::file_identity(path) + "\n";
}

}  // namespace kiln::plugin
