#pragma once

#include <kiln/plugin/default_cache.hpp>

namespace kiln::opencl {

/// What an entry holds, as wire fields: the format's version, then these. Borrows its text.
struct Image {
  std::string_view options;  ///< A binary is built again on loading, and options count there too.
  std::string_view binary;

  [[nodiscard]] std::string encode() const;
  static Image decode(std::string_view image);
};

class Cache final : public plugin::DefaultCache {
 public:
  [[nodiscard]] std::string toolchain(backend::Device* device,
                                      std::string_view language) const override;
  void check(std::string_view image) const override { Image::decode(image); }
};

}  // namespace kiln::opencl
