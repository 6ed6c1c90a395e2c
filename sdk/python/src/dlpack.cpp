// DLPack's capsules, as plain numbers. `kiln._dlpack` decides what they may hold.
#include <kiln/borrow.hpp>

#include "deferred.hpp"
#include "module.hpp"

namespace kiln::python {
namespace {

// The layouts that DLPack fixes. Debian 12's header of them predates the versioned one.
struct Tensor {
  std::uint64_t data;
  std::array<std::int32_t, 2> device;
  std::int32_t axes;
  std::uint8_t code, bits;
  std::uint16_t lanes;
  std::int64_t* shape;
  std::int64_t* strides;
  std::uint64_t byte_offset;
};

struct UnversionedTensor {
  static constexpr const char* name = "dltensor";
  static constexpr const char* used_name = "used_dltensor";

  Tensor tensor;
  void* context;
  void (*deleter)(UnversionedTensor*);
};

struct VersionedTensor {
  static constexpr const char* name = "dltensor_versioned";
  static constexpr const char* used_name = "used_dltensor_versioned";

  std::uint32_t major_version = 1, minor_version = 0;
  void* context;
  void (*deleter)(VersionedTensor*);
  std::uint64_t flags;
  Tensor tensor;
};
static_assert(sizeof(UnversionedTensor) == 64 && sizeof(VersionedTensor) == 80);

using Lengths = std::vector<std::int64_t>;

/// `kiln._dlpack.Tensor`: address, device, element, shape, strides and flags.
using TensorFields = std::tuple<std::uint64_t, std::array<std::int32_t, 2>, std::array<int, 3>,
                                Lengths, std::optional<Lengths>, std::uint64_t>;

template <class Managed>
Managed* unused_tensor(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, Managed::name) == 0) return nullptr;
  return static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::name));
}

template <class Managed>
void delete_tensor(void* pointer) {
  auto* managed = static_cast<Managed*>(pointer);
  if (managed != nullptr && managed->deleter != nullptr) managed->deleter(managed);
}

template <class Managed>
py::tuple consume(py::handle capsule, Managed* managed, std::uint64_t flags) {
  const Tensor& tensor = managed->tensor;
  if (tensor.axes < 0 || (tensor.axes > 0 && tensor.shape == nullptr)) {
    throw py::buffer_error("its DLPack tensor has no shape");
  }
  const py::capsule owner(managed, delete_tensor<Managed>);
  PyCapsule_SetName(capsule.ptr(), Managed::used_name);
  std::optional<Lengths> strides;
  if (tensor.strides != nullptr) strides.emplace(tensor.strides, tensor.strides + tensor.axes);
  return py::make_tuple(
      owner, TensorFields(tensor.data + tensor.byte_offset, tensor.device,
                          {tensor.code, tensor.bits, tensor.lanes},
                          Lengths(tensor.shape, tensor.shape + tensor.axes), strides, flags));
}

/// Returns what now owns the tensor, and its fields.
py::tuple take_tensor(py::handle capsule) {
  if (auto* plain = unused_tensor<UnversionedTensor>(capsule.ptr())) {
    return consume(capsule, plain, 0);
  }
  auto* versioned = unused_tensor<VersionedTensor>(capsule.ptr());
  if (versioned == nullptr) throw py::buffer_error("it is no DLPack capsule, or has been used");
  if (versioned->major_version != 1) {
    throw py::buffer_error("it is of DLPack version " + std::to_string(versioned->major_version) +
                           ", and Kiln reads version 1");
  }
  return consume(capsule, versioned, versioned->flags);
}

template <class Managed>
struct Export {
  Managed managed{};
  Lengths shape, strides;
  PyObject* owner = nullptr;

  // A consumer's thread may hold a lock that the GIL's holder wants, or be in a CUDA callback.
  static void release(Managed* managed) {
    const std::unique_ptr<Export> self(static_cast<Export*>(managed->context));
    const auto drop = [owner = self->owner] { Py_DECREF(owner); };
    if (Py_IsInitialized() != 0) PyGILState_Check() != 0 ? drop() : defer(drop);
  }
};

template <class Managed>
py::capsule give(py::handle owner, const TensorFields& fields) {
  const auto& [address, device, element, shape, strides, flags] = fields;
  auto made = std::make_unique<Export<Managed>>();
  made->shape = shape;
  made->strides = strides.value();
  Managed& managed = made->managed;
  managed.tensor = {.data = address,
                    .device = device,
                    .axes = static_cast<std::int32_t>(shape.size()),
                    .code = static_cast<std::uint8_t>(element[0]),
                    .bits = static_cast<std::uint8_t>(element[1]),
                    .lanes = static_cast<std::uint16_t>(element[2]),
                    .shape = made->shape.data(),
                    .strides = made->strides.data(),
                    .byte_offset = 0};
  if constexpr (std::is_same_v<Managed, VersionedTensor>) managed.flags = flags;
  managed.deleter = Export<Managed>::release;
  py::capsule capsule(&managed, Managed::name, [](PyObject* self) {
    const py::error_scope raised;
    delete_tensor<Managed>(unused_tensor<Managed>(self));
  });
  made->owner = owner.inc_ref().ptr();
  managed.context = made.release();
  return capsule;
}

}  // namespace

void bind_dlpack(py::module_& module) {
  module.def("take_tensor", take_tensor);
  module.def("give_tensor", [](py::handle owner, const TensorFields& fields, bool versioned) {
    run_deferred();  // The main thread may be asleep for as long as others work.
    return versioned ? give<VersionedTensor>(owner, fields)
                     : give<UnversionedTensor>(owner, fields);
  });
  module.def(
      "borrow_buffer",
      [](const Device& device, std::uint64_t address, std::size_t bytes) {
        return borrow_buffer(device, address, bytes);
      },
      without_gil);
  module.def("buffer_pending", [](const RawBuffer& used) { return pending(used); }, without_gil);
  module.def("mark_stream", mark_native_queue, without_gil);
  module.def("hold_stream", hold_native_queue, without_gil);
}

}  // namespace kiln::python
