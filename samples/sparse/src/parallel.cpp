#include "parallel.hpp"

#include <algorithm>
#include <future>
#include <thread>
#include <vector>

namespace kiln::sparse {

void in_parallel(std::uint64_t count, std::uint64_t entries,
                 const std::function<void(std::uint64_t, std::uint64_t)>& work) {
  constexpr std::uint64_t entries_per_thread = 1 << 18;
  const std::uint64_t threads =
      std::min<std::uint64_t>(std::thread::hardware_concurrency(), entries / entries_per_thread);
  if (threads < 2) return work(0, count);

  const std::uint64_t share = count / threads + 1;
  std::vector<std::future<void>> parts;
  for (std::uint64_t begin = 0; begin < count; begin += share) {
    parts.push_back(std::async(std::launch::async, work, begin, std::min(begin + share, count)));
  }
  for (std::future<void>& part : parts) part.get();
}

}  // namespace kiln::sparse
