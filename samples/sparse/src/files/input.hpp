#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// Streams of bytes, so that a file of any size is read through one small buffer.
namespace kiln::sparse {

class Input {
 public:
  virtual ~Input() = default;

  /// Fills `to`, unless the input ends first, and returns how many bytes it gave.
  virtual std::size_t read(std::span<char> to) = 0;
  /// All its bytes, if that is known without reading them.
  [[nodiscard]] virtual std::optional<std::uint64_t> size() const = 0;
};

std::unique_ptr<Input> file_input(const std::filesystem::path& file);
/// Borrows `bytes`.
std::unique_ptr<Input> memory_input(std::string_view bytes);

}  // namespace kiln::sparse
