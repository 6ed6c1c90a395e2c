// Other libraries' buffers and queues.
#include <fmt/format.h>

#include <kiln/borrow.hpp>

#include "base/handle_internals.hpp"
#include "device/memory/memory.hpp"

namespace kiln {
namespace {

using detail::DeviceState;
using detail::HandleInternals;

[[noreturn]] void cannot_wrap(const DeviceState& device, std::string_view what) {
  throw Error(ErrorCode::unsupported, fmt::format("the {} backend cannot use another library's {}",
                                                  device.info().backend, what));
}

RawBuffer wrap_memory(const Device& on, std::uint64_t handle, std::size_t bytes, const Type& type,
                      detail::Memory::Owner owner) {
  const auto& device = HandleInternals::state(on);
  if (bytes == 0) return on.allocate_bytes(0, type);
  if (handle == 0) throw Error(ErrorCode::invalid_argument, "cannot wrap a null buffer");
  device->plugin().check_process();
  detail::Block block{.capacity = bytes};
  if (!device->plugin().call_optional(&kiln_abi_plugin::buffer_wrap, device->handle(), handle,
                                      bytes, &block.handle)) {
    cannot_wrap(*device, "buffer");
  }
  auto memory = std::make_shared<detail::Memory>(device, std::move(block), bytes, owner);
  return HandleInternals::make_buffer(std::move(memory), bytes, type);
}

kiln_abi_queue* wrap_native_queue(DeviceState& device, std::uint64_t handle) {
  device.plugin().check_process();
  kiln_abi_queue* queue = nullptr;
  if (!device.plugin().call_optional(&kiln_abi_plugin::queue_wrap, device.handle(), handle,
                                     &queue)) {
    cannot_wrap(device, "queue");
  }
  return queue;
}

/// The plugin's wrapper alone, which the device does not list and so never waits for.
auto borrow_queue(DeviceState& device, std::uint64_t handle) {
  const auto drop = [&device](kiln_abi_queue* queue) {
    device.release(device.table().queue_destroy, queue);
  };
  return std::unique_ptr<kiln_abi_queue, decltype(drop)>(wrap_native_queue(device, handle), drop);
}

}  // namespace

RawBuffer Device::wrap_bytes(std::uint64_t handle, std::size_t bytes, const Type& type) const {
  return wrap_memory(*this, handle, bytes, type, detail::Memory::Owner::foreign);
}

RawBuffer borrow_buffer(const Device& device, std::uint64_t handle, std::size_t bytes,
                        const Type& type) {
  return wrap_memory(device, handle, bytes, type, detail::Memory::Owner::lender);
}

Queue Device::wrap_queue(std::uint64_t handle) const {
  DeviceState& device = *HandleInternals::state(*this);
  auto state = device.adopt_queue(wrap_native_queue(device, handle));
  state->share_with_other_code();
  return HandleInternals::make<Queue>(std::move(state));
}

Event mark_native_queue(const Device& device, std::uint64_t queue) {
  DeviceState& state = *HandleInternals::state(device);
  const detail::DriverCall call = state.plugin().enter();
  const auto borrowed = borrow_queue(state, queue);
  kiln_abi_event* event = nullptr;
  if (!state.plugin().call_optional(&kiln_abi_plugin::queue_mark, borrowed.get(), &event)) {
    state.plugin().check(state.table().queue_finish(borrowed.get()));
  }
  return HandleInternals::make<Event>(
      state.share(std::make_shared<detail::EventState>(state, event)));
}

void hold_native_queue(std::uint64_t queue, const Event& event) {
  const detail::EventState& awaited = *HandleInternals::state(event);
  DeviceState& device = awaited.device();
  const detail::DriverCall call = device.plugin().enter();
  const auto borrowed = borrow_queue(device, queue);
  if (awaited.handle() == nullptr) return;
  awaited.flush();
  device.plugin().check(device.table().queue_wait(borrowed.get(), awaited.handle()));
}

}  // namespace kiln
