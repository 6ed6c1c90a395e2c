#include "base/process.hpp"

#include <pthread.h>

#include <kiln/backend/file_identity.hpp>

namespace kiln::detail {
namespace {

[[gnu::constructor]] void watch_process() {
  library_folder();  // The loader's path may be relative to a folder that the process will leave.
  ::pthread_atfork(nullptr, nullptr, [] { ++forks_so_far; });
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

void abandon(const void* object) noexcept {
  struct Node {
    const void* object;
    Node* next;
  };
  static std::atomic<Node*> abandoned = nullptr;
  if (auto* node = new (std::nothrow) Node{object, nullptr}) node->next = abandoned.exchange(node);
}

}  // namespace kiln::detail
