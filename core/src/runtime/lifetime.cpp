#include "runtime/lifetime.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cstdlib>
#include <kiln/backend/file_identity.hpp>
#include <kiln/log.hpp>

#include "build/builds.hpp"
#include "runtime/device_state.hpp"

namespace kiln::detail {
namespace {

void wind_down() noexcept {
  if (exiting()) return;
  stop_background_builds();
  stop_trace();
  const std::vector<std::shared_ptr<DeviceState>> devices = open_devices();
  for (const auto& device : devices) {
    if (!device->may_release()) continue;
    device->drain();
    if (device->table().device_save != nullptr) device->table().device_save(device->handle());
  }
  exit_has_begun = true;
}

// Drivers register exit handlers whenever they first compile or launch, and those would run before
// ours. The destructors of the exiting thread's thread-locals run before them all.
struct WindDownWithMainThread {
  ~WindDownWithMainThread() { wind_down(); }
};

[[gnu::constructor]] void watch_process() {
  library_folder();  // The loader's path may be relative to a folder that the process will leave.
  ::pthread_atfork(nullptr, nullptr, [] { ++forks_so_far; });
  if (::gettid() == ::getpid()) {
    static thread_local const WindDownWithMainThread guard;
  }
}

}  // namespace

const std::filesystem::path& library_folder() {
  static const auto* const folder = [] {
    std::error_code failure;
    std::filesystem::path file =
        std::filesystem::canonical(backend::file_containing(&exit_has_begun), failure);
    if (failure) file = std::filesystem::read_symlink("/proc/self/exe", failure);
    return new std::filesystem::path(file.parent_path());
  }();
  return *folder;
}

void wind_down_before_this_driver() { std::atexit(wind_down); }

void abandon(const void* object) noexcept {
  struct Node {
    const void* object;
    Node* next;
  };
  static std::atomic<Node*> abandoned = nullptr;
  if (auto* node = new (std::nothrow) Node{object, nullptr}) node->next = abandoned.exchange(node);
}

}  // namespace kiln::detail
