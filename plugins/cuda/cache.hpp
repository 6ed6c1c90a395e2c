#pragma once

#include <kiln/backend/interfaces.hpp>

namespace kiln::cuda {

/// 90 for `sm_90`. Throws `ErrorCode::invalid_argument` for any other form.
unsigned architecture_of(std::string_view target);

class Cache final : public backend::Cache {
 public:
  [[nodiscard]] std::string toolchain(backend::Device* device,
                                      std::string_view language) const override;
  [[nodiscard]] std::uint32_t rank(std::string_view device_target,
                                   std::string_view binary_target) const override;
  void check(std::string_view binary) const override;
};

}  // namespace kiln::cuda
