#pragma once

#include <optional>
#include <string>
#include <vector>

#include "buffer.hpp"

namespace kiln::spirv {

/// The status words of the kernels in one command buffer, on a driver that ends long loops early.
class LoopWatch {
 public:
  static constexpr std::uint32_t capacity = 64;
  /// Bytes for each status word, so that it can be bound. The rest of them stay zero.
  static constexpr std::uint32_t stride = 256;

  explicit LoopWatch(Context& context, std::vector<std::string> kernels = {});

  /// Where in `words` the one for `kernel` is. Beyond `capacity` kernels, the last word is shared.
  std::uint64_t offset_for(const std::string& kernel);
  /// The error to report, once the commands have run.
  [[nodiscard]] std::optional<Error> failure() const;

  [[nodiscard]] const Buffer& words() const { return words_; }
  [[nodiscard]] const std::vector<std::string>& kernels() const { return kernels_; }

 private:
  Buffer words_;
  std::vector<std::string> kernels_;
};

}  // namespace kiln::spirv
