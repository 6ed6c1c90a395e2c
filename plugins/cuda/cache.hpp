#pragma once

#include <kiln/backend/interfaces.hpp>

namespace kiln::cuda {

/// What an entry holds, as wire fields: the format's version, then these. Borrows its text.
struct Image {
  std::string_view compiler;  ///< For messages: `NVRTC 13.0`.
  std::string_view cubin;
  std::string_view ptx;  ///< For `Kernel::code`.

  [[nodiscard]] std::string encode() const;
  static Image decode(std::string_view image);
};

/// 90 for `sm_90`. Throws `ErrorCode::invalid_argument` for any other form.
unsigned architecture_of(std::string_view target);

class Cache final : public backend::Cache {
 public:
  [[nodiscard]] std::string toolchain(backend::Device* device,
                                      std::string_view language) const override;
  [[nodiscard]] std::uint32_t rank(std::string_view device_target,
                                   std::string_view binary_target) const override;
  void check(std::string_view image) const override;
};

}  // namespace kiln::cuda
