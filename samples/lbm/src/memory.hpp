#pragma once

#include <kiln/device_info.hpp>
#include <kiln/lbm/setup.hpp>

namespace kiln::lbm {

/// The device memory that the largest slab's populations and flags take. Counted in floating point,
/// since a grid that is asked for may overflow any integer.
class MemoryNeed {
 public:
  MemoryNeed(const Setup& setup, int rank_count);

  /// Calls `fail` if the device's limits rule the grid out.
  void check(const DeviceInfo& device) const;
  /// Throws `ErrorCode::out_of_memory` with the need, the `problem` and what would help.
  [[noreturn]] void fail(const std::string& problem) const;

 private:
  std::string grid_;
  std::string remedy_;
  double buffer_bytes_;
  double total_bytes_;
};

}  // namespace kiln::lbm
