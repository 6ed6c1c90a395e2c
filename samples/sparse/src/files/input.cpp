#include "files/input.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <kiln/error.hpp>

namespace kiln::sparse {
namespace {

class FileInput final : public Input {
 public:
  explicit FileInput(std::filesystem::path path)
      : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rbe")) {
    if (!file_) fail();
  }

  std::size_t read(std::span<char> to) override {
    const std::size_t count = std::fread(to.data(), 1, to.size(), file_.get());
    if (std::ferror(file_.get()) != 0) fail();
    return count;
  }

  [[nodiscard]] std::optional<std::uint64_t> size() const override {
    std::error_code not_regular;
    const std::uint64_t bytes = std::filesystem::file_size(path_, not_regular);
    return not_regular ? std::nullopt : std::optional(bytes);
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  [[noreturn]] void fail() const {
    const int cause = errno;
    throw Error(
        cause == ENOENT ? ErrorCode::not_found : ErrorCode::io,
        fmt::format("cannot read {}: {}", path_.string(), std::generic_category().message(cause)));
  }

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, Close> file_;
};

class MemoryInput final : public Input {
 public:
  explicit MemoryInput(std::string_view bytes) : bytes_(bytes) {}

  std::size_t read(std::span<char> to) override {
    const std::size_t count = bytes_.copy(to.data(), to.size(), taken_);
    taken_ += count;
    return count;
  }

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return bytes_.size(); }

 private:
  std::string_view bytes_;
  std::size_t taken_ = 0;
};

}  // namespace

std::unique_ptr<Input> file_input(const std::filesystem::path& file) {
  return std::make_unique<FileInput>(file);
}

std::unique_ptr<Input> memory_input(std::string_view bytes) {
  return std::make_unique<MemoryInput>(bytes);
}

}  // namespace kiln::sparse
