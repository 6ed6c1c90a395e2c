#include "device/memory/host_memory.hpp"

#include <fmt/format.h>

#include "device/device_state.hpp"

namespace kiln::detail {
namespace {

constexpr std::align_val_t host_alignment{128};

}  // namespace

std::byte* HostMemory::allocate_pinned(std::uint64_t bytes) {
  void* memory = nullptr;
  if (!device_.plugin().call_optional(&kiln_abi_plugin::host_allocate, device_.handle(), bytes,
                                      &memory)) {
    return nullptr;
  }
  auto* const start = static_cast<std::byte*>(memory);
  const std::scoped_lock lock(mutex_);
  pinned_.emplace(start, start + bytes);
  return start;
}

std::byte* HostMemory::allocate(std::uint64_t bytes) {
  if (bytes <= PTRDIFF_MAX) {
    if (std::byte* pinned = allocate_pinned(bytes)) return pinned;
    void* ordinary = ::operator new(bytes, host_alignment, std::nothrow);
    if (ordinary != nullptr) return static_cast<std::byte*>(ordinary);
  }
  throw Error(ErrorCode::out_of_memory,
              fmt::format("cannot allocate {} bytes of host memory", bytes));
}

void HostMemory::free(std::byte* memory) noexcept {
  // In a child, the lock may belong to a thread that is not there.
  if (device_.plugin().forked()) return abandon(memory);
  std::unique_lock lock(mutex_);
  const bool pinned = pinned_.erase(memory) != 0;
  owned_.erase(memory);
  lock.unlock();
  if (!pinned) return ::operator delete(memory, host_alignment);
  const DriverCall call(DriverCall::Urgent{});
  device_.may_release() ? device_.table().host_free(device_.handle(), memory) : abandon(memory);
}

bool HostMemory::is_pinned(const void* address) {
  const std::scoped_lock lock(mutex_);
  const auto below = pinned_.lower_bound(address);
  return below != pinned_.end() && std::less<>()(address, below->second);
}

void HostMemory::note_owner(const std::shared_ptr<void>& owner, std::uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  owned_.emplace(owner.get(), Owned{static_cast<std::byte*>(owner.get()) + bytes, owner});
}

std::shared_ptr<void> HostMemory::owner_of(const void* start, std::uint64_t bytes) {
  const void* const end = static_cast<const std::byte*>(start) + bytes;
  const std::scoped_lock lock(mutex_);
  const auto below = owned_.lower_bound(start);
  if (below == owned_.end() || std::less<>()(below->second.end, end)) return nullptr;
  return below->second.owner.lock();
}

}  // namespace kiln::detail
