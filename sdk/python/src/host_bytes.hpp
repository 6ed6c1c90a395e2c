#pragma once

#include <pybind11/pybind11.h>

#include <span>

namespace kiln::python {

/// Parameters of these types take any contiguous object with the buffer protocol, for the length
/// of the call. NumPy's C structs are never used, so one build serves NumPy 1 and 2.
using HostBytes = std::span<const std::byte>;
using WritableHostBytes = std::span<std::byte>;

template <class Span, int flags>
class BytesCaster {
 public:
  static constexpr auto name = pybind11::detail::const_name("Buffer");
  template <class>
  using cast_op_type = Span;

  BytesCaster() = default;
  BytesCaster(const BytesCaster&) = delete;
  BytesCaster& operator=(const BytesCaster&) = delete;
  ~BytesCaster() { PyBuffer_Release(&view_); }

  bool load(pybind11::handle given, bool) {
    if (PyObject_GetBuffer(given.ptr(), &view_, flags) != 0) throw pybind11::error_already_set();
    return true;
  }
  operator Span() const {
    return {static_cast<std::byte*>(view_.buf), static_cast<std::size_t>(view_.len)};
  }

 private:
  Py_buffer view_{};
};

}  // namespace kiln::python

template <>
struct pybind11::detail::type_caster<kiln::python::HostBytes>
    : kiln::python::BytesCaster<kiln::python::HostBytes, PyBUF_SIMPLE> {};
template <>
struct pybind11::detail::type_caster<kiln::python::WritableHostBytes>
    : kiln::python::BytesCaster<kiln::python::WritableHostBytes, PyBUF_WRITABLE> {};
