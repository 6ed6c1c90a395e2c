#pragma once

#include <kiln/backend/abi.h>

#include <cstdint>
#include <kiln/fwd.hpp>
#include <memory>
#include <vector>

namespace kiln::detail {

/// Work that a queue may still be doing on a block: some of its first `commands`.
struct PendingWork {
  std::weak_ptr<QueueState> queue;
  std::uint64_t commands;

  /// The queue, unless that work is known to have finished.
  [[nodiscard]] std::shared_ptr<QueueState> busy_queue() const;
};

/// One allocation of a driver.
struct Block {
  kiln_abi_buffer* handle = nullptr;
  std::uint64_t capacity = 0;
  std::vector<PendingWork> pending;  ///< Left by the buffers that had this block before.
};

}  // namespace kiln::detail
