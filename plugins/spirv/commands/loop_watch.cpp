#include "commands/loop_watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <kiln/backend/opencl_c.hpp>

namespace kiln::spirv {

LoopWatch::LoopWatch(Context& context, std::vector<std::string> kernels)
    : words_(context, capacity * stride, MemoryKind::host), kernels_(std::move(kernels)) {
  std::memset(words_.mapped(), 0, words_.size());
}

std::uint64_t LoopWatch::offset_for(const std::string& kernel) {
  const std::size_t index = std::ranges::find(kernels_, kernel) - kernels_.begin();
  if (index == kernels_.size()) kernels_.push_back(kernel);
  return std::min<std::size_t>(index, capacity - 1) * stride;
}

std::optional<Error> LoopWatch::failure() const {
  for (std::size_t index = 0; index < std::min<std::size_t>(kernels_.size(), capacity); ++index) {
    const auto* status = reinterpret_cast<const std::uint32_t*>(words_.mapped() + index * stride);
    if ((*status & backend::status_loop_cut_short) == 0) continue;
    const bool shared = index == capacity - 1 && kernels_.size() > capacity;
    return Error(
        ErrorCode::execution_failed,
        fmt::format("the results of kernel '{}'{} are wrong: lavapipe cut a loop short, as "
                    "it does once a work-item has run about 65,535 iterations in all; give "
                    "each work-item less to do, or use another device",
                    kernels_[index], shared ? " or a later one" : ""));
  }
  return std::nullopt;
}

}  // namespace kiln::spirv
