#pragma once

#include <cstdint>
#include <functional>

namespace kiln::sparse {

/// Calls `work(begin, end)` for ranges that cover 0 to `count`, on as many threads as `entries`,
/// the size of the whole job, is worth. If several throw, the first range's exception is rethrown.
void in_parallel(std::uint64_t count, std::uint64_t entries,
                 const std::function<void(std::uint64_t, std::uint64_t)>& work);

}  // namespace kiln::sparse
