#include "host_bytes.hpp"
#include "module.hpp"

namespace kiln::python {
namespace {

/// Gives a buffer a type that is known only at run time.
struct Retyping : RawBuffer {
  explicit Retyping(RawBuffer buffer) : RawBuffer(std::move(buffer)) {}
  [[nodiscard]] RawBuffer to(const Type& type) const { return retyped(type, 1); }
};

/// The offset, then the pitches of rows and of slices, in bytes.
using BoxPlace = std::array<std::uint64_t, 3>;

/// The buffer's bytes from the box's first on, since a placement's origin must lie within a row.
Buffer<std::byte> bytes_from(const RawBuffer& buffer, const BoxPlace& place) {
  return buffer.view_bytes(place[0], buffer.size_bytes() - place[0]).as<std::byte>();
}

Placement pitches_of(const BoxPlace& place) { return {{}, place[1], place[2]}; }

/// Rectangles count bytes, and are packed on the host.
void bind_rectangles(py::module_& module) {
  module.def("read_box", [](const RawBuffer& from, const BoxPlace& place, const Size3& size,
                            WritableHostBytes to) {
    blocking(from, [&] {
      bytes_from(from, place).read_rectangle_bytes(pitches_of(place), to, {}, size);
    });
  });
  module.def("write_box",
             [](const RawBuffer& to, const BoxPlace& place, const Size3& size, HostBytes from) {
               blocking(to, [&] {
                 bytes_from(to, place).write_rectangle_bytes(pitches_of(place), from, {}, size);
               });
             });
  module.def(
      "read_box_async",
      [](const Queue& queue, const RawBuffer& from, const BoxPlace& place, const Size3& size,
         WritableHostBytes to) {
        queue.read_rectangle_bytes_async(bytes_from(from, place), pitches_of(place), to, {}, size);
      },
      without_gil);
  module.def(
      "write_box_async",
      [](const Queue& queue, const RawBuffer& to, const BoxPlace& place, const Size3& size,
         HostBytes from) {
        queue.write_rectangle_bytes_async(bytes_from(to, place), pitches_of(place), from, {}, size);
      },
      without_gil);
  module.def(
      "copy_box",
      [](const Queue& queue, const RawBuffer& from, const BoxPlace& from_place, const RawBuffer& to,
         const BoxPlace& to_place, const Size3& size) {
        queue.copy_rectangle(bytes_from(from, from_place), pitches_of(from_place),
                             bytes_from(to, to_place), pitches_of(to_place), size);
      },
      without_gil);
}

}  // namespace

void bind_buffers(py::module_& module) {
  define_handle<RawBuffer>(module);
  module.def(
      "allocate",
      [](const Device& device, std::size_t bytes) { return device.allocate_bytes(bytes); },
      without_gil);
  module.def(
      "wrap_buffer",
      [](const Device& device, std::uint64_t handle, std::size_t bytes) -> RawBuffer {
        return device.wrap_buffer<std::byte>(handle, bytes);
      },
      without_gil);
  module.def("view_buffer",
             [](const RawBuffer& buffer, std::size_t offset, std::size_t bytes, const Type& type) {
               return Retyping(buffer.view_bytes(offset, bytes)).to(type);
             });
  module.def("buffer_facts", [](const RawBuffer& buffer) {
    return py::make_tuple(buffer.offset_bytes(), buffer.size_bytes(), buffer.type());
  });
  module.def("buffer_device", &RawBuffer::device);
  module.def("buffer_handle", &RawBuffer::native_handle, without_gil);

  module.def("read", [](const RawBuffer& from, WritableHostBytes to) {
    blocking(from, [&] { from.read_bytes(0, to); });
  });
  module.def("write", [](const RawBuffer& to, HostBytes from) {
    blocking(to, [&] { to.write_bytes(0, from); });
  });
  module.def("fill", [](const RawBuffer& to, HostBytes pattern) {
    blocking(to, [&] { to.fill_bytes(pattern); });
  });
  module.def("copy", [](const RawBuffer& from, const RawBuffer& to) {
    const Unlocked unlocked;
    unlocked.await(pending(from));
    unlocked.await(pending(to));
    from.copy_to(to);
  });
  bind_rectangles(module);

  define_handle<HostBuffer<std::byte>>(module);
  module.def("allocate_host", &Device::allocate_host<std::byte>, without_gil);
  module.def("host_address", [](const HostBuffer<std::byte>& memory) {
    return reinterpret_cast<std::uintptr_t>(memory.data());
  });
}

}  // namespace kiln::python
