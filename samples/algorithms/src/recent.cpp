#include "recent.hpp"

#include <algorithm>
#include <kiln/algorithms.hpp>
#include <list>
#include <mutex>

namespace kiln {
namespace {

struct RecentProgram {
  Device device;
  std::string key;
  Program program;
};

/// Unloading a program may wait for its device, so none is dropped under the lock.
struct RecentPrograms {
  std::mutex mutex;
  std::list<RecentProgram> list;  ///< The last used is first.
};

/// Never destroyed, so that static destructors may use the algorithms.
RecentPrograms& recent_programs() {
  static auto* const programs = new RecentPrograms;
  return *programs;
}

}  // namespace

Program algorithms::recent_program(const Device& device, std::string key,
                                   const std::function<Program()>& build) {
  constexpr std::size_t most_programs = 32;
  auto& [mutex, list] = recent_programs();
  std::list<RecentProgram> dropped;
  std::unique_lock lock(mutex);
  const auto found = std::ranges::find_if(
      list, [&](const RecentProgram& each) { return each.device == device && each.key == key; });
  if (found != list.end()) {
    list.splice(list.begin(), list, found);
    return found->program;
  }
  lock.unlock();
  Program program = build();
  lock.lock();
  list.push_front({device, std::move(key), program});
  if (list.size() > most_programs) dropped.splice(dropped.end(), list, std::prev(list.end()));
  return program;
}

void unload_algorithms() {
  auto& [mutex, list] = recent_programs();
  std::list<RecentProgram> dropped;
  const std::scoped_lock lock(mutex);
  dropped.swap(list);
}

}  // namespace kiln
