#include "handle.hpp"

#include <structmember.h>

#include "module.hpp"

namespace kiln::python {
namespace {

struct DefinedType {
  PyTypeObject* base;
  PyTypeObject** adopted;
};
std::vector<DefinedType> defined_types;

py::object adopt(const py::type& subclass) {
  auto* type = reinterpret_cast<PyTypeObject*>(subclass.ptr());
  for (const auto& [base, adopted] : defined_types) {
    if (PyType_IsSubtype(type, base) == 0) continue;
    // Before Python 3.12, a class that is written in Python does not inherit the flag.
    type->tp_flags |= base->tp_flags & Py_TPFLAGS_HAVE_VECTORCALL;
    Py_INCREF(type);
    *adopted = type;
  }
  return subclass;
}

}  // namespace

PyTypeObject* define_type(py::module_& module, const char* name, std::size_t size,
                          destructor destroy, bool callable, PyTypeObject** adopted) {
  static std::array<PyMemberDef, 3> members{{
      {"__vectorcalloffset__", T_PYSSIZET, offsetof(HandleHead, call), READONLY},
      {"_kept", T_OBJECT, offsetof(HandleHead, kept)},
  }};
  std::array<PyType_Slot, 4> slots{{{Py_tp_dealloc, reinterpret_cast<void*>(destroy)},
                                    {Py_tp_members, &members[callable ? 0 : 1]}}};
  PyType_Spec spec{name, static_cast<int>(size), 0,
                   Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots.data()};
  if (callable) {
    slots[2] = {Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)};
    spec.flags |= Py_TPFLAGS_HAVE_VECTORCALL;
  }
  auto* type = reinterpret_cast<PyTypeObject*>(PyType_FromSpec(&spec));
  if (type == nullptr || PyModule_AddType(module.ptr(), type) != 0) throw py::error_already_set();
  defined_types.push_back({type, adopted});
  return *adopted = type;
}

py::str text(std::string_view bytes) {
  PyObject* decoded =
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "replace");
  if (decoded == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(decoded);
}

void set_python_error(const Error& error) {
  try {
    const py::object raised = py::module_::import("kiln._errors")
                                  .attr("from_core")(int(error.code()), text(error.what()));
    PyErr_SetObject(py::type::handle_of(raised).ptr(), raised.ptr());
  } catch (py::error_already_set& failure) {
    failure.restore();
  }
}

void bind_handles(py::module_& module) {
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
      set_python_error(error);
    }
  });
  module.def("adopt", adopt);
  module.def("keep_forever", [](py::handle object) { object.inc_ref(); });
}

}  // namespace kiln::python
