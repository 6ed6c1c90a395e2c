#include "base/handle_internals.hpp"
#include "device/memory/host_memory.hpp"
#include "device/memory/pool.hpp"
#include "device/recording/recording.hpp"

namespace kiln {

using detail::DeviceState;
using detail::HandleInternals;

const DeviceInfo& Device::info() const { return HandleInternals::state(*this)->info(); }

bool Device::fp16() const { return HandleInternals::state(*this)->abilities().fp16; }

std::optional<std::uint64_t> Device::fact(DeviceFact which) const {
  const detail::DeviceState& device = *HandleInternals::state(*this);
  const detail::DriverCall call = device.plugin().enter();
  std::uint64_t value = 0;
  const bool known = device.plugin().call_optional(&kiln_abi_plugin::device_fact, device.handle(),
                                                   static_cast<std::uint32_t>(which), &value);
  return known ? std::optional(value) : std::nullopt;
}

RawBuffer Device::allocate_bytes(std::size_t bytes, const Type& type) const {
  const auto& device = HandleInternals::state(*this);
  detail::Block block = bytes > 0 ? device->pool().take(bytes) : detail::Block{};
  auto memory = std::make_shared<detail::Memory>(device, std::move(block), bytes,
                                                 detail::Memory::Owner::pool);
  return HandleInternals::make_buffer(std::move(memory), bytes, type);
}

std::shared_ptr<void> Device::allocate_host_bytes(std::size_t bytes) const {
  const auto& device = HandleInternals::state(*this);
  if (bytes == 0) return nullptr;
  device->plugin().check_process();
  std::shared_ptr<void> owner(device->host_memory().allocate(bytes), [device](std::byte* memory) {
    device->drain();
    device->host_memory().free(memory);
  });
  device->host_memory().note_owner(owner, bytes);
  return owner;
}

PoolStats Device::pool_stats() const { return HandleInternals::state(*this)->pool().stats(); }

void Device::trim_pool(std::uint64_t keep_bytes) const {
  HandleInternals::state(*this)->pool().trim(keep_bytes);
}

void Device::set_pool_limit(std::uint64_t bytes) const {
  HandleInternals::state(*this)->pool().set_limit(bytes);
}

Queue Device::queue() const {
  const auto& device = HandleInternals::state(*this);
  return HandleInternals::make<Queue>(
      std::shared_ptr<detail::QueueState>(device, &device->default_queue()));
}

Queue Device::create_queue() const {
  return HandleInternals::make<Queue>(HandleInternals::state(*this)->create_queue());
}

void Device::finish() const { HandleInternals::state(*this)->finish(); }

Recording Device::record(const std::function<void(const Queue&)>& commands) const {
  const auto& device = HandleInternals::state(*this);
  if (!commands) throw Error(ErrorCode::invalid_argument, "cannot record an empty std::function");
  auto recording = std::make_shared<detail::RecordingState>(device);
  const auto queue = device->share(std::make_shared<detail::QueueState>(*recording));
  try {
    const detail::RecordingScope scope;
    commands(HandleInternals::make<Queue>(queue));
  } catch (...) {
    queue->stop_recording();
    throw;
  }
  queue->stop_recording();
  recording->seal();
  return HandleInternals::make<Recording>(std::move(recording));
}

std::uint64_t Device::native_handle() const {
  const DeviceState& device = *HandleInternals::state(*this);
  return native_handle_of(device, KILN_ABI_NATIVE_DEVICE, device.handle());
}

std::uint64_t Device::native_context() const {
  const DeviceState& device = *HandleInternals::state(*this);
  return native_handle_of(device, KILN_ABI_NATIVE_CONTEXT, device.handle());
}

}  // namespace kiln
