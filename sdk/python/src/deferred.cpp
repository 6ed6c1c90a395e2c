#include "deferred.hpp"

#include <pybind11/pybind11.h>

#include <deque>
#include <mutex>

namespace kiln::python {
namespace {

struct DeferredTasks {
  std::mutex mutex;
  std::deque<std::function<void()>> tasks;
  bool scheduled = false;  ///< Python has room for only a few pending calls, so one serves all.
};

/// Never destroyed, as other threads may outlive static destructors.
DeferredTasks& deferred() {
  static auto* const tasks = new DeferredTasks;
  return *tasks;
}

int run_when_pending(void*) {
  try {
    run_deferred();
    return 0;
  } catch (pybind11::error_already_set& error) {
    error.restore();
    return -1;
  }
}

}  // namespace

void defer(std::function<void()> task) {
  if (Py_IsInitialized() == 0) return;
  auto& [mutex, tasks, scheduled] = deferred();
  const std::scoped_lock lock(mutex);
  tasks.push_back(std::move(task));
  if (!scheduled) scheduled = Py_AddPendingCall(run_when_pending, nullptr) == 0;
}

void run_deferred() {
  auto& [mutex, tasks, scheduled] = deferred();
  while (true) {
    std::unique_lock lock(mutex);
    scheduled = false;
    if (tasks.empty()) return;
    const std::function<void()> task = std::move(tasks.front());
    tasks.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace kiln::python
