#include "device/memory/memory.hpp"

#include <algorithm>

#include "device/memory/pool.hpp"

namespace kiln::detail {

Memory::Memory(std::shared_ptr<DeviceState> device, Block block, std::uint64_t bytes, Owner owner)
    : device_(std::move(device)), block_(std::move(block)), bytes_(bytes), owner_(owner) {
  users_.reserve(2);  // So that a launch does not allocate.
}

Memory::~Memory() {
  if ((block_.handle == nullptr && block_.image == nullptr) || owner_ == Owner::program) return;
  if (owner_ == Owner::lender) {
    device_->pool().destroy(block_);
    return;
  }
  std::erase_if(block_.pending, [](const PendingWork& work) { return !work.busy_queue(); });
  for (const std::weak_ptr<QueueState>& user : users_) {
    const std::shared_ptr<QueueState> queue = user.lock();
    if (!queue) continue;
    std::erase_if(block_.pending, [&](const auto& work) { return work.queue.lock() == queue; });
    block_.pending.push_back({user, queue->submitted()});
  }
  // Other code may have put work of its own on Kiln's queues.
  if (shared_ || owner_ == Owner::foreign) device_->drain();
  if (owner_ == Owner::foreign) {
    device_->pool().destroy(block_);
  } else {
    device_->pool().give_back(std::move(block_), !shared_);
  }
}

void Memory::fail_unrecorded() {
  throw Error(ErrorCode::invalid_argument,
              "inside Device::record, this command would run once, now, and be missing from every "
              "replay; give it to the queue that the callback receives, or move it out of the "
              "callback");
}

void Memory::add_user(QueueState& queue) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(users_, [](const auto& user) { return user.expired(); });
  if (std::ranges::none_of(users_, [&](const auto& user) { return user.lock().get() == &queue; })) {
    for (const PendingWork& work : block_.pending) {
      const std::shared_ptr<QueueState> other = work.busy_queue();
      if (other && other.get() != &queue) queue.wait(*other->mark());
    }
    users_.push_back(queue.weak_from_this());
  }
  last_user_.store(queue.id(), std::memory_order_release);
}

std::vector<std::shared_ptr<QueueState>> Memory::possible_users() {
  std::vector<std::shared_ptr<QueueState>> queues;
  std::unique_lock lock(mutex_);
  if (has_unseen_users()) {
    lock.unlock();
    return device_->queues();
  }
  for (const std::weak_ptr<QueueState>& user : users_) {
    if (std::shared_ptr<QueueState> queue = user.lock()) queues.push_back(std::move(queue));
  }
  return queues;
}

void Memory::finish_users(const QueueState& except) {
  std::unique_lock lock(mutex_);
  const std::vector<std::weak_ptr<QueueState>> users = users_;
  const bool unseen = has_unseen_users();
  lock.unlock();
  if (unseen) return device_->finish();
  for (const std::weak_ptr<QueueState>& user : users) {
    const std::shared_ptr<QueueState> queue = user.lock();
    if (queue && queue.get() != &except) queue->settle();
  }
}

void Memory::drain_users() noexcept {
  if (!device_->may_release()) return;
  std::unique_lock lock(mutex_);
  const std::vector<std::weak_ptr<QueueState>> users = users_;
  lock.unlock();
  for (const std::weak_ptr<QueueState>& user : users) {
    if (const std::shared_ptr<QueueState> queue = user.lock()) queue->drain();
  }
}

void Memory::share_with_other_code() {
  const std::scoped_lock lock(mutex_);
  shared_ = true;
  for (const PendingWork& work : block_.pending) {
    if (const auto queue = work.busy_queue()) queue->finish();
  }
}

}  // namespace kiln::detail
