#include "memory/mem.hpp"

#include <algorithm>
#include <ranges>

#include "execution/callbacks.hpp"
#include "memory/texels.hpp"

namespace kiln::icd {

/// Programs count in buffers that they never set, as FFmpeg's `tonemap_opencl` does, since a GPU's
/// fresh memory is zero. Clearing blocks, so larger ones are left as they are.
constexpr std::size_t most_cleared_bytes = 4096;

Mem::Mem(Context& context, MemDescription description)
    : context_(context), description_(std::move(description)), copies_(context.devices().size()) {
  if (copies_.size() == 1) allocate_on(0);
  // Programs fill the memory that they lend after lending it, and other drivers let them.
  awaits_upload_ = (flags() & CL_MEM_USE_HOST_PTR) != 0;
  if (awaits_upload_) host_copy_ = static_cast<std::byte*>(description_.host);
  if ((flags() & CL_MEM_COPY_HOST_PTR) != 0) {
    const auto first = std::ranges::find_if(context.devices(), [&](const Device* device) {
      return !is_image() || image().suits(*device);
    });
    upload_to(context.index_of(**first));
  }
}

Mem::Mem(Mem& parent, std::size_t offset, MemDescription description)
    : context_(parent.context_),
      description_(std::move(description)),
      parent_(parent),
      root_(parent.root_),
      offset_(parent.offset_ + offset),
      copies_(parent.copies_.size()) {}

Mem::~Mem() {
  if (last_calls_.empty()) return;
  // Commands keep only Kiln's own handles, so the end of those that use this is not known.
  for (const Device* device : context_->devices()) {
    try {
      if (!is_exiting()) device->native().finish();
    } catch (...) {
      report(context_.get(), "clReleaseMemObject", current_failure());
    }
  }
  for (const auto& callback : last_calls_ | std::views::reverse) callback();
}

Mem& Mem::for_queue(cl_mem handle, const Queue& queue) {
  Mem& memory = from(handle);
  queue.context().require_same(memory.context(), memory.is_image() ? "the image" : "the buffer");
  memory.require_suits(queue.device());
  return memory;
}

Mem& Mem::buffer_for(cl_mem handle, const Queue& queue) {
  if (from(handle).is_image()) fail(CL_INVALID_MEM_OBJECT, "an image is given for a buffer");
  return for_queue(handle, queue);
}

Mem& Mem::image_for(cl_mem handle, const Queue& queue) {
  if (!from(handle).is_image()) fail(CL_INVALID_MEM_OBJECT, "a buffer is given for an image");
  return for_queue(handle, queue);
}

void Mem::require_suits(const Device& device) const {
  if (context_->devices().size() == 1) return;  // Its creation checked that.
  if (offset_ % device.sub_buffer_alignment() != 0) {
    fail(CL_MISALIGNED_SUB_BUFFER_OFFSET,
         "the sub-buffer starts at byte {}, and '{}' needs a multiple of {}", offset_,
         device.info().name, device.sub_buffer_alignment());
  }
  if (is_image()) image().require_suits(device);
}

void Mem::require_holds(std::size_t offset, std::size_t bytes) const {
  if (offset <= size() && bytes <= size() - offset) return;
  fail(CL_INVALID_VALUE, "{} bytes from byte {} do not fit in a buffer of {}", bytes, offset,
       size());
}

const Mem::Copy& Mem::bring(std::size_t device, Use use, std::size_t offset, std::size_t bytes) {
  const std::scoped_lock lock(root_->mutex_);
  const Copy& copy = allocate_on(device);
  if (root_->awaits_upload_) root_->upload_to(device);
  root_->follow(device, use, offset_ + offset, bytes);
  stays_put_.store(copies_.size() == 1, std::memory_order_release);
  return copy;
}

const Mem::Copy& Mem::allocate_on(std::size_t device) {
  Copy& copy = copies_[device];
  if (copy.image || !copy.buffer.empty()) return copy;
  const kiln::Device& native = context_->devices()[device]->native();
  if (root_ != this) {
    const RawBuffer bytes = root_->allocate_on(device).buffer.view_bytes(offset_, size());
    if (is_image()) copy.image = native.create_image(bytes, image().format);
    copy.buffer = bytes;
  } else if (is_image()) {
    copy.image = native.create_image(image().shape, image().format, image().size);
  } else if (size() <= most_cleared_bytes && description_.host == nullptr) {
    copy.buffer = native.zeros<std::byte>(size());
  } else {
    copy.buffer = native.allocate_bytes(size());
  }
  return copy;
}

void Mem::upload_to(std::size_t device) {
  const Copy& copy = allocate_on(device);
  auto* host = static_cast<std::byte*>(description_.host);
  if (is_image()) {
    const kiln::Queue queue = copy.image.device().queue();
    write_texels(queue, copy.image, image().whole(), host, image().pitches);
    queue.finish();
  } else {
    copy.buffer.write_bytes(0, {host, size()});
  }
  awaits_upload_ = false;
  follow(device, Use::overwrite, 0, size());
}

void Mem::follow(std::size_t device, Use use, std::size_t offset, std::size_t bytes) {
  if (copies_.size() == 1) return;
  const Copy& to = copies_[device];
  freshness_.use(device, use, offset, bytes,
                 [&](std::size_t holder, std::size_t first, std::size_t count) {
                   const Copy& from = copies_[holder];
                   if (is_image()) return from.image.copy_to(to.image);
                   from.buffer.view_bytes(first, count).copy_to(to.buffer.view_bytes(first, count));
                 });
}

std::byte* Mem::on_host(const Device& device) {
  if (root_ != this) return root_->on_host(device) + offset_;
  const std::scoped_lock lock(mutex_);
  if (host_copy_ != nullptr) return host_copy_;
  std::size_t room = size() + device.alignment();
  if ((flags() & CL_MEM_ALLOC_HOST_PTR) != 0) {
    const auto pinned =
        std::make_shared<HostBuffer<std::byte>>(device.native().allocate_host<std::byte>(room));
    host_memory_ = {pinned, pinned->data()};
  } else {
    host_memory_ = std::unique_ptr<std::byte[]>(new std::byte[room]);  // Its pages stay untouched.
  }
  void* start = host_memory_.get();
  host_copy_ = static_cast<std::byte*>(std::align(device.alignment(), size(), start, room));
  return host_copy_;
}

std::byte* Mem::used_host_pointer() const {
  if ((flags() & CL_MEM_USE_HOST_PTR) == 0) return nullptr;
  return static_cast<std::byte*>(root_->description_.host) + offset_;
}

void Mem::add_mapping(const Mapping& mapping) {
  const std::scoped_lock lock(root_->mutex_);
  // Of several at one address, those that write are taken last, when the host is surely done.
  mappings_.insert(mapping.writes ? mappings_.end() : mappings_.begin(), mapping);
}

Mapping Mem::take_mapping(const void* pointer) {
  const std::scoped_lock lock(root_->mutex_);
  const auto found = std::ranges::find(mappings_, pointer, &Mapping::pointer);
  if (found == mappings_.end()) {
    fail(CL_INVALID_VALUE, "{} is not where a mapping of this memory object starts", pointer);
  }
  const Mapping mapping = *found;
  mappings_.erase(found);
  return mapping;
}

std::size_t Mem::mapping_count() const {
  const std::scoped_lock lock(root_->mutex_);
  return mappings_.size();
}

void Mem::call_at_destruction(std::function<void()> callback) {
  const std::scoped_lock lock(root_->mutex_);
  last_calls_.push_back(std::move(callback));
}

}  // namespace kiln::icd
