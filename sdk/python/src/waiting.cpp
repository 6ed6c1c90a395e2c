#include "waiting.hpp"

#include <unistd.h>

#include <kiln/error.hpp>
#include <thread>

namespace kiln::python {
namespace {

using namespace std::chrono_literals;
using WaitClock = std::chrono::steady_clock;

constexpr WaitClock::duration spinning_time = 2ms;
constexpr WaitClock::duration longest_nap = 2ms;
constexpr WaitClock::duration signal_interval = 20ms;

/// Work that failed is over too, and the blocking call that follows reports it.
bool is_over(const Event& event) {
  try {
    return event.done();
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

void Unlocked::lock() const noexcept {
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // Python is ending, and unwinds a daemon thread that asks for the GIL. That would run
    // destructors that need it, so the thread stays here.
    while (true) ::pause();
  }
}

void Unlocked::await(const std::vector<Event>& events) const {
  const WaitClock::time_point start = WaitClock::now();
  WaitClock::duration checked{};
  for (const Event& event : events) {
    while (!is_over(event)) {
      const WaitClock::duration waited = WaitClock::now() - start;
      if (waited < spinning_time) {
        std::this_thread::yield();
        continue;
      }
      std::this_thread::sleep_for(std::min(waited / 128, longest_nap));
      if (waited - checked < signal_interval) continue;
      checked = waited;
      lock();
      std::exception_ptr raised;
      if (PyErr_CheckSignals() != 0) raised = std::make_exception_ptr(py::error_already_set());
      PyEval_SaveThread();
      if (raised) std::rethrow_exception(raised);
    }
  }
}

}  // namespace kiln::python
