#include "vulkan/hardware_queue.hpp"

#include "vulkan/driver_faults.hpp"

namespace kiln::spirv {

HardwareQueue::HardwareQueue(const Api& api, std::uint32_t family) : api_(api), family_(family) {
  api.vkGetDeviceQueue(api.device, family, 0, &handle_);
}

void HardwareQueue::submit(const VkSubmitInfo& info) {
  const std::scoped_lock lock(mutex_);
  api_.check_device(api_.vkQueueSubmit(handle_, 1, &info, VK_NULL_HANDLE), "vkQueueSubmit");
}

void HardwareQueue::bind_sparse(const VkBindSparseInfo& info) {
  const std::scoped_lock lock(mutex_);
  api_.check_device(api_.vkQueueBindSparse(handle_, 1, &info, VK_NULL_HANDLE), "vkQueueBindSparse");
  api_.check_device(api_.vkQueueWaitIdle(handle_), "vkQueueWaitIdle");
}

void HardwareQueue::check_alive() {
  const Clock::time_point now = Clock::now();
  if (now - last_check_.load() < workaround::alive_check_interval) return;
  last_check_ = now;
  submit({VK_STRUCTURE_TYPE_SUBMIT_INFO});
}

}  // namespace kiln::spirv
