#include "module.hpp"

PYBIND11_MODULE(_native, module) {
  using namespace kiln::python;
  module.doc() = "Kiln's handles, and plain functions on them. The package's classes use these.";
  bind_handles(module);
  bind_devices(module);
  bind_programs(module);
  bind_buffers(module);
  bind_queues(module);
  bind_launch(module);
  bind_images(module);
  bind_dlpack(module);
  bind_bundles(module);
  bind_cache(module);
  bind_tuner(module);
  bind_log(module);
  bind_algorithms(module);
}
