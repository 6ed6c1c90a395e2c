#pragma once

#include <kiln/backend/interfaces.hpp>

namespace host {

class Buffer : public kiln::backend::Buffer {
 public:
  explicit Buffer(std::uint64_t bytes);
  [[nodiscard]] std::byte* at(std::uint64_t offset) const { return memory_.get() + offset; }

 private:
  std::unique_ptr<std::byte, void (*)(void*)> memory_;
};

/// Runs each command before it returns, so it needs no events of its own.
class Queue : public kiln::backend::Queue {
 public:
  void launch(const kiln::backend::Launch& launch) override;
  void write(kiln::backend::Buffer& to, std::uint64_t offset, const void* from,
             std::uint64_t bytes) override;
  void read(kiln::backend::Buffer& from, std::uint64_t offset, void* to,
            std::uint64_t bytes) override;
  void copy(kiln::backend::Buffer& from, std::uint64_t from_offset, kiln::backend::Buffer& to,
            std::uint64_t to_offset, std::uint64_t bytes) override;
  void fill(kiln::backend::Buffer& to, std::uint64_t offset, std::uint64_t bytes,
            std::uint32_t pattern, std::uint32_t width) override;
  void finish() override {}
};

}  // namespace host
