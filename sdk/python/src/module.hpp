#pragma once

#include "handle.hpp"

// Each adds the types and functions of one file to `kiln._native`, as `_native.pyi` lists them.
namespace kiln::python {

void bind_handles(py::module_& module);
void bind_devices(py::module_& module);
void bind_programs(py::module_& module);
void bind_buffers(py::module_& module);
void bind_queues(py::module_& module);
void bind_launch(py::module_& module);
void bind_images(py::module_& module);
void bind_dlpack(py::module_& module);
void bind_bundles(py::module_& module);
void bind_cache(py::module_& module);
void bind_tuner(py::module_& module);
void bind_log(py::module_& module);
void bind_algorithms(py::module_& module);

}  // namespace kiln::python
