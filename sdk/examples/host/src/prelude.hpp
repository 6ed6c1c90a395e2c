// Compiled ahead of every program, after kernel_table.hpp. It defines the language:
//
//   KERNEL(scale, float* x, float by) { x[global_id(0)] *= by; }
#include <stdint.h>

#include <cstring>
#include <type_traits>
#include <utility>

extern "C" {
[[gnu::visibility("default")]] const host::KernelRow* host_kernels = nullptr;
}

namespace host {

static thread_local Group group;
static thread_local uint64_t item[3];

template <class T>
constexpr ParameterRow describe() {
  using Element = std::remove_pointer_t<T>;
  if constexpr (std::is_void_v<Element>) {
    return {true, ParameterRow::unknown, 0};
  } else {
    const auto format = std::is_floating_point_v<Element> ? ParameterRow::real
                        : std::is_signed_v<Element>       ? ParameterRow::signed_integer
                        : std::is_unsigned_v<Element>     ? ParameterRow::unsigned_integer
                                                          : ParameterRow::structure;
    return {std::is_pointer_v<T>, format, sizeof(Element)};
  }
}

template <class T>
T unpack(const void* argument) {
  static_assert(std::is_trivially_copyable_v<T>, "a kernel takes pointers and plain values");
  T value;
  std::memcpy(&value, std::is_pointer_v<T> ? &argument : argument, sizeof value);
  return value;
}

template <auto kernel, class... Parameters>
void run_items(Parameters... arguments) {
  for (item[2] = 0; item[2] < group.size[2]; ++item[2]) {
    for (item[1] = 0; item[1] < group.size[1]; ++item[1]) {
      for (item[0] = 0; item[0] < group.size[0]; ++item[0]) kernel(arguments...);
    }
  }
}

template <auto kernel, class... Parameters>
bool add_kernel(void (*)(Parameters...), const char* name, const char* declarations) {
  static constexpr ParameterRow parameters[] = {describe<Parameters>()..., {}};
  const auto run = [](const Group& current, const void* const* arguments) {
    group = current;
    [&]<std::size_t... i>(std::index_sequence<i...>) {
      run_items<kernel>(unpack<Parameters>(arguments[i])...);
    }(std::index_sequence_for<Parameters...>());
  };
  static const KernelRow row{host_kernels,          name, declarations, parameters,
                             sizeof...(Parameters), run};
  host_kernels = &row;
  return true;
}

}  // namespace host

inline uint64_t global_size(int axis) { return host::group.global_size[axis]; }
inline uint64_t global_offset(int axis) { return host::group.offset[axis]; }
inline uint64_t local_size(int axis) { return host::group.size[axis]; }
inline uint64_t group_id(int axis) { return host::group.id[axis]; }
inline uint64_t local_id(int axis) { return host::item[axis]; }
inline uint64_t global_id(int axis) {
  return global_offset(axis) + group_id(axis) * local_size(axis) + local_id(axis);
}

#define KERNEL(name, ...)                                                  \
  static void name##_kernel(__VA_ARGS__);                                  \
  static const bool name##_added =                                         \
      host::add_kernel<name##_kernel>(name##_kernel, #name, #__VA_ARGS__); \
  static void name##_kernel(__VA_ARGS__)
