#include "hardware_queue.hpp"

namespace kiln::spirv {

HardwareQueue::HardwareQueue(const Api& api, std::uint32_t family) : api_(api), family_(family) {
  api.vkGetDeviceQueue(api.device, family, 0, &handle_);
}

HardwareQueue::~HardwareQueue() {
  if (probe_.get() != VK_NULL_HANDLE && !api_.lost) api_.vkQueueWaitIdle(handle_);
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
  const std::scoped_lock lock(mutex_);
  Owned<VkFence> fresh;
  if (probe_.get() == VK_NULL_HANDLE) {
    fresh = KILN_VULKAN_CREATE(api_, Fence, VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
  }
  const VkSubmitInfo nothing{VK_STRUCTURE_TYPE_SUBMIT_INFO};
  api_.check_device(api_.vkQueueSubmit(handle_, 1, &nothing, fresh.get()), "vkQueueSubmit");
  if (fresh.get() != VK_NULL_HANDLE) probe_ = std::move(fresh);
  const VkResult state = api_.vkGetFenceStatus(api_.device, probe_.get());
  api_.check_device(state, "vkGetFenceStatus");
  if (state == VK_SUCCESS) probe_ = {};
}

}  // namespace kiln::spirv
