// Streams and events, and a log from which a test can tell what a GPU would have ordered.
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "fake_driver.hpp"

struct CUevent_st {
  std::uintptr_t number;
  bool pending = false;
};

namespace fake = kiln::test::fake;

namespace {

std::mutex mutex;
std::optional<std::string> calls;  // Empty until a test asks.
std::uintptr_t next_number = 100;  // Smaller streams are a test's own.
bool busy = false;

}  // namespace

void fake::note_call(std::string_view call, CUstream stream, std::uint64_t object) {
  const std::scoped_lock lock(mutex);
  if (!calls) return;
  const auto number = reinterpret_cast<std::uintptr_t>(stream);
  calls->append(call) += ' ' + std::to_string(number) + ' ' + std::to_string(object) + '\n';
}

const char* fake::take_calls() {
  static std::string taken;
  const std::scoped_lock lock(mutex);
  taken = std::exchange(calls, "").value_or("");
  return taken.c_str();
}

void fake::set_busy(bool is_busy) {
  const std::scoped_lock lock(mutex);
  busy = is_busy;
}

CUresult cuStreamCreate(CUstream* stream, unsigned) {
  const std::scoped_lock lock(mutex);
  *stream = reinterpret_cast<CUstream>(next_number++);
  return CUDA_SUCCESS;
}
CUresult cuStreamDestroy(CUstream) { return CUDA_SUCCESS; }
CUresult cuStreamGetCtx(CUstream, CUcontext* context) {
  return cuDevicePrimaryCtxRetain(context, 0);
}
CUresult cuStreamSynchronize(CUstream stream) {
  fake::note_call("finish", stream);
  return CUDA_SUCCESS;
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  fake::note_call("wait", stream, event->number);
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* event, unsigned) {
  const std::scoped_lock lock(mutex);
  *event = new CUevent_st{next_number++};
  return CUDA_SUCCESS;
}
CUresult cuEventDestroy(CUevent event) {
  delete event;
  return CUDA_SUCCESS;
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
  fake::note_call("mark", stream, event->number);
  const std::scoped_lock lock(mutex);
  event->pending = busy;
  return CUDA_SUCCESS;
}
CUresult cuEventSynchronize(CUevent event) {
  fake::note_call("done", nullptr, event->number);
  return CUDA_SUCCESS;
}
CUresult cuEventQuery(CUevent event) {
  std::unique_lock lock(mutex);
  if (busy && event->pending) return CUDA_ERROR_NOT_READY;
  lock.unlock();
  return cuEventSynchronize(event);
}
#undef cuEventElapsedTime  // The plugin asks for the first version.
extern "C" CUresult cuEventElapsedTime(float*, CUevent, CUevent) { return CUDA_SUCCESS; }
