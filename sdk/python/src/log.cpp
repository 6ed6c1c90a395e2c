#include "deferred.hpp"
#include "module.hpp"

namespace kiln::python {
namespace {

// Kiln logs under its locks, where Python's code, which may drop any handle, cannot run.
void log_to_python(LogLevel level, std::string_view message) {
  defer([level, copy = std::string(message)] {
    py::module_::import("kiln._log").attr("deliver")(static_cast<int>(level), text(copy));
  });
}

}  // namespace

void bind_log(py::module_& module) {
  module.def("set_log_level", [](int level) { set_log_level(LogLevel{level}); });
  module.def("redirect_log", [](bool to_python) {
    call_unlocked([&] { set_log_callback(to_python ? &log_to_python : nullptr); });
    run_deferred();
  });
  module.def(
      "write_log", [](int level, const std::string& line) { write_log(LogLevel{level}, line); },
      without_gil);
  module.def("start_trace", [](const std::string& file) { start_trace(file); }, without_gil);
  module.def("stop_trace", stop_trace, without_gil);
}

}  // namespace kiln::python
