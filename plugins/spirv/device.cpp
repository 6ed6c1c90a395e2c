#include "device.hpp"

#include "program.hpp"
#include "queue.hpp"
#include "recording.hpp"

namespace kiln::spirv {

std::unique_ptr<backend::Buffer> Device::allocate(std::uint64_t bytes) {
  return std::make_unique<Buffer>(context_, bytes, MemoryKind::device);
}

std::unique_ptr<backend::Queue> Device::create_queue() {
  return std::make_unique<Queue>(context_, pinned_);
}

std::unique_ptr<backend::Program> Device::load(std::string_view binary) {
  return std::make_unique<Program>(*this, binary);
}

std::unique_ptr<backend::Queue> Device::begin_recording() {
  return std::make_unique<Recorder>(context_);
}

void Device::upload(Buffer& to, std::string_view bytes) {
  Queue queue(context_, pinned_);
  queue.write(to, 0, bytes.data(), bytes.size());
  queue.finish();
}

}  // namespace kiln::spirv
