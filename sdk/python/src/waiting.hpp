#pragma once

#include <pybind11/pybind11.h>

#include <kiln/pending.hpp>

namespace kiln::python {

namespace py = pybind11;

/// Releases the GIL for as long as it lives. Every call that may take one of Kiln's locks needs
/// one, since the lock's holder may be waiting for the device, or logging through Python.
class Unlocked {
 public:
  Unlocked() : state_(PyEval_SaveThread()) {}
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() { lock(); }

  /// Returns when the events are done, and throws what a signal handler raises meanwhile. A
  /// driver's own wait cannot be interrupted, so this goes before it.
  void await(const std::vector<Event>& events) const;

 private:
  void lock() const noexcept;

  PyThreadState* state_;
};

/// For `module.def`: the function runs without the GIL.
inline constexpr py::call_guard<Unlocked> without_gil;

template <class Call>
auto call_unlocked(const Call& call) {
  const Unlocked unlocked;
  return call();
}

/// Makes a blocking `call` on a queue, device, buffer or image, without the GIL. Ctrl-C ends the
/// wait for earlier work, and the call is then not made.
template <class Subject, class Call>
auto blocking(const Subject& subject, const Call& call) {
  const Unlocked unlocked;
  unlocked.await(pending(subject));
  return call();
}

}  // namespace kiln::python
