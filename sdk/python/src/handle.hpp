#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <kiln/kiln.hpp>

#include "waiting.hpp"

// Kiln's handles as Python objects. Each has a native type with no methods, which a class of the
// package derives from. Functions that are bound with pybind11 take and return the handles
// themselves, and a launch reaches one with no look-up.
namespace kiln::python {

/// An argument of a launch, with whatever it borrows from.
struct PreparedArgument {
  std::shared_ptr<const void> owner;
  Argument argument;
};

/// An argument made of its own copy of a buffer, an image, a sampler or local memory.
template <class T>
PreparedArgument prepare(T value) {
  auto owner = std::make_shared<const T>(std::move(value));
  return {owner, Argument(*owner)};
}

/// The name in `kiln._native` of each type that is held so.
template <class T>
inline constexpr const char* type_name = nullptr;
template <>
inline constexpr const char* type_name<Device> = "kiln._native.Device";
template <>
inline constexpr const char* type_name<Source> = "kiln._native.Source";
template <>
inline constexpr const char* type_name<Program> = "kiln._native.Program";
template <>
inline constexpr const char* type_name<Kernel> = "kiln._native.Kernel";
template <>
inline constexpr const char* type_name<RawBuffer> = "kiln._native.RawBuffer";
template <>
inline constexpr const char* type_name<HostBuffer<std::byte>> = "kiln._native.HostBuffer";
template <>
inline constexpr const char* type_name<Queue> = "kiln._native.Queue";
template <>
inline constexpr const char* type_name<Event> = "kiln._native.Event";
template <>
inline constexpr const char* type_name<Recording> = "kiln._native.Recording";
template <>
inline constexpr const char* type_name<Image> = "kiln._native.Image";
template <>
inline constexpr const char* type_name<Bundle> = "kiln._native.Bundle";
template <>
inline constexpr const char* type_name<Range> = "kiln._native.Range";
template <>
inline constexpr const char* type_name<PreparedArgument> = "kiln._native.Argument";

template <class T>
concept Held = type_name<T> != nullptr;

struct HandleHead {
  PyObject object;
  vectorcallfunc call;
  /// Python's `_kept`, or null. It is dropped after the handle, so after the work that used it.
  PyObject* kept;
};

template <Held T>
struct Handle : HandleHead {
  T value;

  static inline PyTypeObject* base = nullptr;
  /// The class of new objects: `base`, until `adopt` is given a subclass.
  static inline PyTypeObject* adopted = nullptr;
  static inline vectorcallfunc call_of_type = nullptr;

  /// Null for an object of another type.
  static Handle* of(PyObject* given) {
    const bool is_one = Py_TYPE(given) == adopted || PyType_IsSubtype(Py_TYPE(given), base) != 0;
    return is_one ? reinterpret_cast<Handle*>(given) : nullptr;
  }

  static py::object make(T held, PyTypeObject* type = adopted) {
    auto* handle = reinterpret_cast<Handle*>(type->tp_alloc(type, 0));
    if (handle == nullptr) throw py::error_already_set();
    handle->call = call_of_type;
    new (&handle->value) T(std::move(held));
    return py::reinterpret_steal<py::object>(&handle->object);
  }

  static void destroy(PyObject* self) {
    // While Python ends, work in flight keeps what it uses, and Kiln winds it down at exit.
    if (Py_IsInitialized() != 0) {
      auto* handle = reinterpret_cast<Handle*>(self);
      if constexpr (!std::is_trivially_destructible_v<T>) {
        const Unlocked unlocked;  // A last handle may wait for the device.
        handle->value.~T();
      }
      Py_XDECREF(handle->kept);
    }
    PyTypeObject* type = Py_TYPE(self);
    type->tp_free(self);
    Py_DECREF(type);
  }
};

PyTypeObject* define_type(py::module_& module, const char* name, std::size_t size,
                          destructor destroy, bool callable, PyTypeObject** adopted);

/// Adds the type of a handle to the module. With `call`, its objects can be called.
template <Held T>
void define_handle(py::module_& module, vectorcallfunc call = nullptr) {
  Handle<T>::call_of_type = call;
  Handle<T>::base = define_type(module, type_name<T>, sizeof(Handle<T>), Handle<T>::destroy,
                                call != nullptr, &Handle<T>::adopted);
}

/// For text that a compiler or a driver wrote, which need not be UTF-8.
py::str text(std::string_view bytes);

/// Sets Python's error to the `kiln.Error` for this one. Bound functions need not call it.
void set_python_error(const Error& error);

}  // namespace kiln::python

namespace pybind11::detail {

template <kiln::python::Held T>
struct type_caster<T> {
  static constexpr auto name = const_name("handle");
  /// pybind11 calls member functions through a pointer.
  template <class Wanted>
  using cast_op_type =
      std::conditional_t<std::is_pointer_v<std::remove_reference_t<Wanted>>, const T*, const T&>;

  bool load(handle given, bool) {
    held = kiln::python::Handle<T>::of(given.ptr());
    return held != nullptr;
  }
  static handle cast(T value, return_value_policy, handle) {
    return kiln::python::Handle<T>::make(std::move(value)).release();
  }
  operator const T&() const { return held->value; }
  operator const T*() const { return &held->value; }

  const kiln::python::Handle<T>* held = nullptr;
};

/// A type is the tuple of its three fields.
template <>
struct type_caster<kiln::Type> {
  PYBIND11_TYPE_CASTER(kiln::Type, const_name("tuple[int, int, int]"));

  bool load(handle given, bool) {
    const auto [scalar, lanes, size] = given.cast<std::array<std::uint64_t, 3>>();
    value = {static_cast<kiln::Scalar>(scalar), static_cast<std::uint32_t>(lanes), size};
    return scalar < kiln::scalars.size();
  }
  static handle cast(const kiln::Type& type, return_value_policy, handle) {
    return pybind11::make_tuple(static_cast<int>(type.scalar), type.lanes, type.size).release();
  }
};

}  // namespace pybind11::detail
