// The lifetimes of handles, and of the results that callers free.
#include <fmt/format.h>

#include <map>

#include "base/process.hpp"
#include "c_api/handles.hpp"

using namespace kiln::c_api;

namespace {

struct HandedOver {
  std::mutex mutex;
  std::map<const void*, Arena> results;
};

}  // namespace

namespace kiln::c_api {

void refuse_handle(const void* pointer, const char* name, const char* noun) {
  const auto* found = static_cast<const Handle*>(pointer);
  throw Error(ErrorCode::invalid_argument,
              found->mark == Handle::live
                  ? fmt::format("{} is a {}, not a {}", name, found->kind, noun)
              : found->mark == Handle::released
                  ? fmt::format("{} is a {} that has been released", name, found->kind)
                  : fmt::format("{} is not a {}", name, noun));
}

bool drop_owner(const void* handle, const char* noun) noexcept {
  if (handle == nullptr) return false;
  if (is_live(handle, noun)) return --static_cast<const Handle*>(handle)->owners == 0;
  guarded([&] { refuse_handle(handle, "the handle to release", noun); });
  write_log(LogLevel::warning, kiln_last_error());
  return false;
}

void retire(void* memory, const char* noun) noexcept {
  static std::array<std::atomic<void*>, 4096> latest;
  static std::atomic<std::size_t> count;
  new (memory) Handle{Handle::released, noun};
  ::operator delete(latest[count++ % latest.size()].exchange(memory));
}

void hand_over(const void* result, Arena arena) {
  auto& all = detail::immortal<HandedOver>();
  const std::scoped_lock lock(all.mutex);
  all.results.emplace(result, std::move(arena));
}

}  // namespace kiln::c_api

kiln_status kiln_retain(const void* handle) {
  return guarded([&] {
    const auto* found = static_cast<const Handle*>(KILN_REQUIRED(handle));
    if (found->mark != Handle::live) refuse_handle(handle, "'handle'", "handle");
    ++found->owners;
  });
}

void kiln_free(void* result) {
  if (result == nullptr) return;
  auto& all = kiln::detail::immortal<HandedOver>();
  std::unique_lock lock(all.mutex);
  const auto freed = all.results.extract(result);
  lock.unlock();
  if (freed) return;
  kiln_fail(KILN_INVALID_ARGUMENT,
            "kiln_free was given what is not the caller's to free, or has been freed");
  kiln::write_log(kiln::LogLevel::warning, kiln_last_error());
}
