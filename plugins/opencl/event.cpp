#include "event.hpp"

namespace kiln::opencl {

void Event::wait() {
  cl_event event = get();
  check_wait(api.clWaitForEvents(1, &event), "clWaitForEvents");
}

bool Event::done() {
  const auto status = query<cl_int>(api.clGetEventInfo, get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
  if (status < 0) check_wait(status, "a queued command");
  return status == CL_COMPLETE;
}

cl_ulong Event::end_time() const {
  cl_ulong time = 0;
  const cl_int status =
      api.clGetEventProfilingInfo(get(), CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr);
  if (status == CL_PROFILING_INFO_NOT_AVAILABLE) {
    throw Error(
        ErrorCode::unsupported,
        "this queue has no clock; create it with CL_QUEUE_PROFILING_ENABLE before wrapping it");
  }
  check(status, "clGetEventProfilingInfo");
  return time;
}

std::int64_t Event::nanoseconds_since(backend::Event& earlier) {
  return static_cast<std::int64_t>(end_time() - static_cast<Event&>(earlier).end_time());
}

}  // namespace kiln::opencl
