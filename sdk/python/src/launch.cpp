// The usual launch, with no allocation and no Python code. What it does not recognise, it hands to
// `kiln._arguments.launch`, which knows every kind of argument and words every refusal.
#include <cmath>
#include <cstring>
#include <memory_resource>

#include "host_bytes.hpp"
#include "module.hpp"

namespace kiln::python {
namespace {

/// What `Kernel._kept` and `Buffer._kept` hold.
enum KernelItem { default_queue_item, names_item, approved_item };
enum BufferItem { element_item, allocation_item };

/// Set once, and never released.
struct {
  PyObject *queue, *group, *shared, *argument, *dtype;
  PyTypeObject *integer, *floating, *record;
} known;

/// Null unless the package has set the handle up.
PyObject* kept_item(const HandleHead& handle, int item) {
  const bool has = handle.kept != nullptr && PyTuple_CheckExact(handle.kept) &&
                   item < PyTuple_GET_SIZE(handle.kept);
  return has ? PyTuple_GET_ITEM(handle.kept, item) : nullptr;
}

/// Null, with no error set, if there is none.
py::object attribute(PyObject* object, PyObject* name) {
  PyObject* found = PyObject_GetAttr(object, name);
  if (found == nullptr) PyErr_Clear();
  return py::reinterpret_steal<py::object>(found);
}

std::optional<long long> as_integer(PyObject* value) {
  if (!PyLong_Check(value) && !PyObject_TypeCheck(value, known.integer)) return std::nullopt;
  const long long number = PyLong_AsLongLong(value);
  if (number != -1 || PyErr_Occurred() == nullptr) return number;
  PyErr_Clear();
  return std::nullopt;
}

std::optional<double> as_real(PyObject* value) {
  if (PyFloat_Check(value)) return PyFloat_AS_DOUBLE(value);
  if (!PyLong_Check(value) && PyObject_TypeCheck(value, known.floating)) {
    return PyFloat_AsDouble(value);
  }
  return as_integer(value);
}

/// Writes a finite number at `to`, which has 8 bytes of room, if it fits.
bool store_number(PyObject* value, Scalar scalar, std::byte* to) {
  if (is_floating(scalar)) {
    const std::optional<double> wide = as_real(value);
    if (!wide || scalar == Scalar::f16) return false;
    const auto narrow = static_cast<float>(*wide);
    scalar == Scalar::f32 ? std::memcpy(to, &narrow, 4) : std::memcpy(to, &*wide, 8);
    return std::isfinite(scalar == Scalar::f32 ? narrow : *wide);
  }
  const std::optional<long long> number = as_integer(value);
  if (!number) return false;
  std::memcpy(to, &*number, 8);
  const std::uint32_t bits = 8 * info(scalar).size;
  if (info(scalar).suffix[0] == 'u') return *number >= 0 && *number >> (bits - 1) <= 1;
  return *number >> (bits - 1) == (*number < 0 ? -1 : 0);
}

/// An integer, or a tuple of up to three. Returns how many, or 0.
std::size_t read_extents(PyObject* value, Size3& extents) {
  const bool several = PyTuple_CheckExact(value);
  const std::size_t count = several ? PyTuple_GET_SIZE(value) : 1;
  if (count > extents.size()) return 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::optional<long long> size = as_integer(several ? PyTuple_GET_ITEM(value, i) : value);
    if (!size || *size < 0) return 0;
    extents[i] = *size;
  }
  return count;
}

Range range_of(const Size3& size, std::size_t dimensions) {
  if (dimensions == 1) return size[0];
  return dimensions == 2 ? Range(size[0], size[1]) : Range(size[0], size[1], size[2]);
}

/// A call as vectorcall gives it: the range, the other positional arguments, then the named ones.
struct LaunchCall {
  PyObject* queue;  ///< Null for the kernel's default one.
  PyObject* kernel;
  PyObject* const* values;
  std::size_t positional;
  PyObject* names;

  [[nodiscard]] std::size_t named() const { return names != nullptr ? PyTuple_GET_SIZE(names) : 0; }
};

class QuickLaunch {
 public:
  QuickLaunch(const LaunchCall& call, const Handle<Kernel>& kernel)
      : call_(call), kernel_(kernel), parameters_(kernel.value.parameters()), queue_(call.queue) {}

  /// Returns false, having done nothing, unless the call is of the usual kind.
  bool run() {
    approved_ = kept_item(kernel_, approved_item);
    if (approved_ == nullptr || call_.positional + call_.named() <= parameters_.size() ||
        call_.positional == 0 || call_.positional > parameters_.size() + 1) {
      return false;
    }
    PyObject* const* values = call_.named() == 0 ? call_.values + 1 : sort_named();
    if (values == nullptr || !read_range()) return false;
    const auto* queue =
        Handle<Queue>::of(queue_ != nullptr ? queue_ : kept_item(kernel_, default_queue_item));
    // Only a recording queue keeps anything.
    if (queue == nullptr || queue->kept != nullptr) return false;

    arguments_.reserve(parameters_.size());
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      if (values[i] == nullptr || !add(values[i], parameters_[i])) return false;
    }
    const Unlocked unlocked;
    queue->value.launch_with(kernel_.value, range_, arguments_);
    return true;
  }

 private:
  /// The value of each parameter. Names are interned, so they compare by address.
  PyObject* const* sort_named() {
    auto* values = std::pmr::polymorphic_allocator<PyObject*>(&arena_).allocate(parameters_.size());
    const std::size_t first = call_.positional - 1;
    std::fill(std::copy_n(call_.values + 1, first, values), values + parameters_.size(), nullptr);
    PyObject* names = kept_item(kernel_, names_item);
    for (std::size_t i = 0; i < call_.named(); ++i) {
      PyObject* name = PyTuple_GET_ITEM(call_.names, i);
      PyObject* value = call_.values[call_.positional + i];
      std::size_t index = first;
      while (index < parameters_.size() && PyTuple_GET_ITEM(names, index) != name) ++index;
      if (index < parameters_.size()) {
        values[index] = value;
      } else if (name == known.group) {
        group_ = value;
      } else if (name == known.queue && call_.queue == nullptr) {
        queue_ = value;
      } else {
        return nullptr;
      }
    }
    return values;
  }

  bool read_range() {
    PyObject* given = call_.values[0];
    Size3 size;
    if (const auto* range = PyLong_Check(given) ? nullptr : Handle<Range>::of(given)) {
      range_ = range->value;
    } else if (const std::size_t dimensions = read_extents(given, size)) {
      range_ = range_of(size, dimensions);
    } else {
      return false;
    }
    if (group_ == Py_None) return true;
    size = {1, 1, 1};
    if (read_extents(group_, size) == 0) return false;
    range_.group(size[0], size[1], size[2]);
    return true;
  }

  bool add(PyObject* value, const Parameter& parameter) {
    if (parameter.kind == ParameterKind::buffer) return add_buffer(value);
    if (parameter.kind == ParameterKind::value) return add_value(value, parameter.type);
    if (parameter.kind != ParameterKind::opaque) return add_prepared(value);
    return value != Py_None && (add_buffer(value) || add_value(value, parameter.type));
  }

  /// Whether Python has found that the next parameter takes this kind of element.
  [[nodiscard]] bool is_approved(PyObject* element) const {
    PyObject* list = PyTuple_GET_ITEM(approved_, arguments_.size());
    for (Py_ssize_t i = PyList_GET_SIZE(list); i > 0; --i) {
      if (PyList_GET_ITEM(list, i - 1) == element) return true;
    }
    return false;
  }

  bool add_buffer(PyObject* value) {
    if (value == Py_None) {
      arguments_.emplace_back(nullptr);
      return true;
    }
    const auto* buffer = Handle<RawBuffer>::of(value);
    if (buffer == nullptr || !is_approved(kept_item(*buffer, element_item)) ||
        attribute(kept_item(*buffer, allocation_item), known.shared).ptr() != Py_False) {
      return false;
    }
    arguments_.emplace_back(buffer->value);
    return true;
  }

  bool add_value(PyObject* value, const Type& type) {
    if (!type.known()) return false;
    auto* bytes = static_cast<std::byte*>(arena_.allocate(type.size + 8));
    const bool stored = type.lanes == 1             ? store_number(value, type.scalar, bytes)
                        : PyTuple_CheckExact(value) ? store_lanes(value, type, bytes)
                                                    : store_record(value, type, bytes);
    if (stored) arguments_.push_back(Argument::bytes({bytes, type.size}, type));
    return stored;
  }

  static bool store_lanes(PyObject* tuple, const Type& type, std::byte* to) {
    if (type.is_struct() || PyTuple_GET_SIZE(tuple) != type.lanes) return false;
    std::memset(to, 0, type.size);
    for (std::size_t lane = 0; lane < type.lanes; ++lane) {
      std::byte* at = to + lane * info(type.scalar).size;
      if (!store_number(PyTuple_GET_ITEM(tuple, lane), type.scalar, at)) return false;
    }
    return true;
  }

  bool store_record(PyObject* value, const Type& type, std::byte* to) const {
    if (!PyObject_TypeCheck(value, known.record) ||
        !is_approved(attribute(value, known.dtype).ptr())) {
      return false;
    }
    py::detail::make_caster<HostBytes> record;
    record.load(value, false);
    const HostBytes bytes = record;
    if (bytes.size() == type.size) std::memcpy(to, bytes.data(), bytes.size());
    return bytes.size() == type.size;
  }

  bool add_prepared(PyObject* value) {
    py::object found = attribute(value, known.argument);
    const auto* prepared = found ? Handle<PreparedArgument>::of(found.ptr()) : nullptr;
    if (prepared == nullptr) return false;
    arguments_.push_back(prepared->value.argument);
    borrowed_.push_back(std::move(found));
    return true;
  }

  const LaunchCall& call_;
  const Handle<Kernel>& kernel_;
  const std::vector<Parameter>& parameters_;
  PyObject* queue_;
  PyObject* group_ = Py_None;
  PyObject* approved_ = nullptr;
  Range range_ = 0;

  std::array<std::byte, 8192> room_;
  std::pmr::monotonic_buffer_resource arena_{room_.data(), room_.size()};
  std::pmr::vector<Argument> arguments_ = std::pmr::vector<Argument>(&arena_);
  std::pmr::vector<py::object> borrowed_ = std::pmr::vector<py::object>(&arena_);
};

void launch_in_python(const LaunchCall& call) {
  py::list positional;
  for (std::size_t i = 0; i < call.positional; ++i) positional.append(py::handle(call.values[i]));
  py::dict named;
  for (std::size_t i = 0; i < call.named(); ++i) {
    named[PyTuple_GET_ITEM(call.names, i)] = py::handle(call.values[call.positional + i]);
  }
  const py::object launch = py::module_::import("kiln._arguments").attr("launch");
  launch(py::handle(call.queue != nullptr ? call.queue : Py_None), py::handle(call.kernel),
         positional, named);
}

PyObject* launch_call(const LaunchCall& call) {
  try {
    const auto* kernel = Handle<Kernel>::of(call.kernel);
    if (kernel == nullptr || !QuickLaunch(call, *kernel).run()) launch_in_python(call);
    Py_RETURN_NONE;
  } catch (py::error_already_set& error) {
    error.restore();
  } catch (const Error& error) {
    set_python_error(error);
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

PyObject* call_kernel(PyObject* kernel, PyObject* const* values, std::size_t count,
                      PyObject* names) {
  const auto positional = static_cast<std::size_t>(PyVectorcall_NARGS(count));
  return launch_call({nullptr, kernel, values, positional, names});
}

PyObject* launch_on_queue(PyObject* queue, PyObject* const* values, Py_ssize_t count,
                          PyObject* names) {
  if (count == 0) return launch_call({queue, Py_None, values, 0, names});
  return launch_call({queue, values[0], values + 1, static_cast<std::size_t>(count - 1), names});
}

void define_queue_launch() {
  static PyMethodDef method{
      "launch", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(launch_on_queue)),
      METH_FASTCALL | METH_KEYWORDS,
      "launch($self, kernel, range, /, *arguments, **named)\n--\n\n"
      "Checks the arguments against the kernel's parameters and enqueues it. See `kiln.Kernel`."};
  PyTypeObject* type = Handle<Queue>::base;
  py::setattr(reinterpret_cast<PyObject*>(type), "launch",
              py::reinterpret_steal<py::object>(PyDescr_NewMethod(type, &method)));
}

void bind_prepared_arguments(py::module_& module) {
  define_handle<PreparedArgument>(module);
  module.def("buffer_argument", [](const std::optional<RawBuffer>& buffer) {
    return buffer ? prepare(*buffer) : prepare(nullptr);
  });
  module.def("local_argument",
             [](std::size_t bytes, const Type& type) { return prepare(LocalMemory{bytes, type}); });
  module.def("value_argument", [](HostBytes value, const Type& type) {
    const auto copy = std::make_shared<std::vector<std::byte>>(value.begin(), value.end());
    return PreparedArgument{copy, Argument::bytes(*copy, type)};
  });
  module.def(
      "launch",
      [](const Queue& queue, const Kernel& kernel, const Range& range,
         const std::vector<PreparedArgument>& prepared) {
        std::vector<Argument> arguments;
        arguments.reserve(prepared.size());
        for (const PreparedArgument& one : prepared) arguments.push_back(one.argument);
        queue.launch_with(kernel, range, arguments);
      },
      without_gil);
}

}  // namespace

void bind_launch(py::module_& module) {
  const py::module_ numpy = py::module_::import("numpy");
  const auto numpy_type = [&](const char* name) {
    return reinterpret_cast<PyTypeObject*>(py::object(numpy.attr(name)).release().ptr());
  };
  const auto word = PyUnicode_InternFromString;
  known = {word("queue"), word("group"),         word("shared"),         word("_argument"),
           word("dtype"), numpy_type("integer"), numpy_type("floating"), numpy_type("void")};

  define_handle<Kernel>(module, call_kernel);
  define_queue_launch();
  bind_prepared_arguments(module);

  define_handle<Range>(module);
  module.def("make_range",
             [](const Size3& size, std::size_t dimensions, const std::optional<Size3>& group,
                const Size3& offset, std::uint64_t local_memory, bool round_up) {
               Range range = range_of(size, dimensions);
               if (group) range.group((*group)[0], (*group)[1], (*group)[2]);
               range.offset(offset[0], offset[1], offset[2]).local_memory(local_memory);
               return round_up ? range.round_up() : range;
             });
}

}  // namespace kiln::python
