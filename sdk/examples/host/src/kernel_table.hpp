// What a compiled program tells the plugin about itself. Both sides compile this file.
#ifndef HOST_KERNEL_TABLE_HPP
#define HOST_KERNEL_TABLE_HPP

#include <cstdint>

namespace host {

struct Group {
  std::uint64_t global_size[3];
  std::uint64_t offset[3];
  std::uint64_t size[3];
  std::uint64_t id[3];
};

struct ParameterRow {
  enum Format { unknown, structure, signed_integer, unsigned_integer, real };
  bool is_pointer;
  Format format;  ///< Of the value or of what it points to, as is `size`.
  std::uint64_t size;
};

/// The program's exported variable `host_kernels` points to a list of these.
struct KernelRow {
  const KernelRow* next;
  const char* name;
  const char* declarations;  ///< The parameters, as written.
  const ParameterRow* parameters;
  std::uint64_t parameter_count;
  /// Runs one group. Each argument is a buffer's address, or points to a value.
  void (*run)(const Group& group, const void* const* arguments);
};

}  // namespace host

#endif
