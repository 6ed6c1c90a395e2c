#pragma once

#include <kiln/kiln.h>

#include "test_support.hpp"

#define REQUIRE_OK(call) REQUIRE_MESSAGE((call) == KILN_OK, std::string(kiln_last_error()))

namespace kiln::test {

/// A handle or result that is let go at the end of its scope.
template <class T, auto release>
struct Owned {
  Owned() = default;
  explicit Owned(T* held) : handle(held) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { release(handle); }
  operator T*() const { return handle; }
  T* operator->() const { return handle; }

  T* handle = nullptr;
};
using OwnedDevice = Owned<kiln_device, kiln_device_release>;
using OwnedSource = Owned<kiln_source, kiln_source_release>;
using OwnedProgram = Owned<kiln_program, kiln_program_release>;
using OwnedKernel = Owned<kiln_kernel, kiln_kernel_release>;
using OwnedBuffer = Owned<kiln_buffer, kiln_buffer_release>;
using OwnedImage = Owned<kiln_image, kiln_image_release>;
using OwnedQueue = Owned<kiln_queue, kiln_queue_release>;
using OwnedEvent = Owned<kiln_event, kiln_event_release>;
using OwnedBundle = Owned<kiln_bundle, kiln_bundle_release>;
template <class T>
using Freed = Owned<T, kiln_free>;

/// What a function gives through its last parameter.
template <class T, class... Parameters, class... Arguments>
T result_of(kiln_status (*function)(Parameters...), const Arguments&... arguments) {
  T result{};
  REQUIRE_OK(function(arguments..., &result));
  return result;
}

inline std::vector<int> read_ints(const kiln_buffer* buffer) {
  std::vector<int> values(result_of<size_t>(kiln_buffer_count, buffer));
  REQUIRE_OK(kiln_buffer_read(buffer, 0, values.size(), values.data()));
  return values;
}

/// The same for a string that the caller frees.
template <class Function, class... Arguments>
std::string text_of(Function function, const Arguments&... arguments) {
  const Freed<char> text(result_of<char*>(function, arguments...));
  return text.handle;
}

using Texts = std::vector<std::string>;
inline Texts texts(const kiln_strings& list) { return {list.items, list.items + list.count}; }

/// A device and its queue, a kernel `add(data, amount)`, and buffers of 1 to 4 and of four zeros.
struct Rig {
  explicit Rig(const Device& known) {
    REQUIRE_OK(kiln_device_open(known.info().selector.c_str(), &device.handle));
    REQUIRE_OK(kiln_queue_get_default(device, &queue.handle));
    REQUIRE_OK(kiln_source_create(&source.handle));
    REQUIRE_OK(kiln_source_add_string(source, "rig.cl", R"(
      #ifndef TIMES
      #define TIMES 1
      #endif
      kernel void add(global int* data, int amount) { data[get_global_id(0)] += TIMES * amount; })"));
    REQUIRE_OK(kiln_program_build(device, source, &program.handle));
    REQUIRE_OK(kiln_program_kernel_by_name(program, "add", &add.handle));
    REQUIRE_OK(kiln_buffer_upload(device, KILN_I32, 4, std::array{1, 2, 3, 4}.data(), &a.handle));
    REQUIRE_OK(kiln_buffer_zeros(device, KILN_I32, 4, &b.handle));
  }

  static kiln_status launch(const kiln_queue* on, const kiln_kernel* kernel,
                            const kiln_buffer* data, int amount,
                            const kiln_range& range = {.dimensions = 1, .global = {4}}) {
    const kiln_argument arguments[] = {kiln_argument_buffer(data),
                                       kiln_argument_value(KILN_I32, 1, &amount)};
    return kiln_queue_launch(on, kernel, &range, arguments, 2);
  }

  /// Whether `function` gives this device.
  template <class Handle>
  bool is_device_of(kiln_status (*function)(const Handle*, kiln_device**),
                    const std::type_identity_t<Handle>* handle) const {
    OwnedDevice given;
    REQUIRE_OK(function(handle, &given.handle));
    return result_of<int>(kiln_device_equal, device, given) == 1;
  }

  OwnedDevice device;
  OwnedQueue queue;
  OwnedSource source;
  OwnedProgram program;
  OwnedKernel add;
  OwnedBuffer a;
  OwnedBuffer b;
};

inline void for_each_rig(const std::function<void(Rig&, const Device&)>& body) {
  for_each_device([&](const Device& known) {
    if (!known.info().accepts(language::opencl_c)) return skip("the device takes no OpenCL C");
    Rig rig(known);
    body(rig, known);
  });
}

}  // namespace kiln::test
