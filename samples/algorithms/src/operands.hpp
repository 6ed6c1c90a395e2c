#pragma once

#include <cstddef>
#include <kiln/device.hpp>
#include <kiln/error.hpp>
#include <string>
#include <string_view>

namespace kiln::algorithms {

constexpr std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

/// Strings and integers, one after another.
template <class... Parts>
std::string join(const Parts&... parts) {
  std::string text;
  const auto add = [&]<class Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (add(parts), ...);
  return text;
}

/// A buffer of no type has bytes.
std::size_t element_size(const RawBuffer& buffer);
bool overlap(const RawBuffer& a, const RawBuffer& b);

/// Checks the buffers of one call, and gives kernels a copy of any that they cannot take.
class Operands {
 public:
  /// Errors start with "cannot `action`".
  Operands(const Queue& queue, std::string_view action);

  [[noreturn]] void refuse(const std::string& cause,
                           ErrorCode code = ErrorCode::invalid_argument) const;

  /// The elements of the argument `name`, which must be a buffer of the queue's device.
  [[nodiscard]] std::size_t length(const RawBuffer& buffer, std::string_view name) const;
  void check_length(const RawBuffer& buffer, std::string_view name, std::size_t wanted) const;
  /// The first `count` elements of an output.
  [[nodiscard]] RawBuffer first(const RawBuffer& buffer, std::string_view name,
                                std::size_t count) const;

  /// Uninitialised memory of the same type and size.
  [[nodiscard]] RawBuffer scratch_like(const RawBuffer& buffer) const;
  /// The buffer itself if a kernel can take it and no copy is `needed`, or else a copy.
  [[nodiscard]] RawBuffer readable(const RawBuffer& buffer, bool needed = false) const;
  /// The buffer itself if a kernel can take it, or else scratch memory.
  [[nodiscard]] RawBuffer writable(const RawBuffer& buffer) const;
  /// Copies `written` to `buffer`, unless it is that buffer.
  void deliver(const RawBuffer& written, const RawBuffer& buffer) const;

  const Device device;

 private:
  [[nodiscard]] bool is_aligned(const RawBuffer& buffer) const;

  const Queue& queue_;
  std::string_view action_;
};

}  // namespace kiln::algorithms
