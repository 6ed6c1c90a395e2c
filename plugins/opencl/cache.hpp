#pragma once

#include <kiln/plugin/default_cache.hpp>

#include "binary.hpp"

namespace kiln::opencl {

class Cache final : public plugin::DefaultCache {
 public:
  [[nodiscard]] std::string toolchain(backend::Device* device,
                                      std::string_view language) const override;
  void check(std::string_view binary) const override { StoredBinary::decode(binary); }
};

}  // namespace kiln::opencl
