#include "recording.hpp"

namespace kiln::spirv {

std::unique_ptr<backend::Recording> Recorder::end_recording() {
  close();
  recording_->watch = take_watch();
  return std::move(recording_);
}

void Recorder::refuse() {
  throw Error(ErrorCode::invalid_argument, "a recording holds only launches, copies and fills");
}

const Buffer& Recorder::argument_buffer(std::uint64_t bytes) {
  // One for each launch, since two queues may be at different launches of one recording.
  return recording_->argument_buffers.emplace_back(context_, bytes, MemoryKind::device);
}

}  // namespace kiln::spirv
