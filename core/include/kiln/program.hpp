#pragma once

#include <kiln/export.h>

#include <array>
#include <kiln/buffer.hpp>
#include <kiln/fwd.hpp>
#include <kiln/parameter.hpp>
#include <kiln/source.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

/// Where a build found its program.
enum class Origin { compiled, disk, memory, bundle };

/// The enumerator's name.
KILN_API std::string_view to_string(Origin origin);

/// One kernel of a program. It holds no arguments, so threads may launch it at once.
class KILN_API Kernel {
 public:
  Kernel() = default;
  explicit operator bool() const { return state_ != nullptr; }

  [[nodiscard]] const std::string& name() const;
  /// IDs run from 0 in the byte order of the names, on every backend.
  [[nodiscard]] std::size_t id() const;
  [[nodiscard]] const std::vector<Parameter>& parameters() const;
  /// The most work-items that one group may have.
  [[nodiscard]] std::uint32_t max_group_size() const;
  /// The group size that the source fixes, if it does.
  [[nodiscard]] std::optional<std::array<std::uint32_t, 3>> required_group_size() const;
  /// Bytes of group-local memory that the kernel declares.
  [[nodiscard]] std::uint64_t local_memory() const;
  /// PTX, SPIR-V disassembly, or the OpenCL driver's binary.
  [[nodiscard]] std::string code() const;
  /// The members of the struct that a parameter is or points to. Empty for any other type, for
  /// PTX, and for a struct of CUDA C++ that holds more than plain data. Where the parameter's type
  /// is unknown, a last member of no elements marks the struct's end.
  [[nodiscard]] std::vector<StructField> fields(std::size_t index) const;

  // These four need OpenCL C that was built with `-cl-kernel-arg-info`, and otherwise throw
  // `ErrorCode::unsupported`.

  /// A parameter's type as the source names it, with no qualifiers: `real*`, `struct Cell`.
  [[nodiscard]] std::string declared_type(std::size_t index) const;
  [[nodiscard]] bool has_qualifier(std::size_t index, Qualifier qualifier) const;
  /// Such as `reqd_work_group_size(8,8,1) vec_type_hint(float4)`.
  [[nodiscard]] std::string attributes() const;
  /// Bytes of each work-item's variables that `kiln-clc` leaves in memory. A driver may add to
  /// them.
  [[nodiscard]] std::uint64_t private_memory() const;

 private:
  friend detail::HandleInternals;
  std::shared_ptr<const detail::KernelState> state_;
};

/// A compiled program, loaded on one device.
class KILN_API Program {
 public:
  Program() = default;
  explicit operator bool() const { return state_ != nullptr; }

  [[nodiscard]] std::size_t kernel_count() const;
  /// Both throw `ErrorCode::not_found`, listing the kernels that there are.
  [[nodiscard]] Kernel kernel(std::string_view name) const;
  [[nodiscard]] Kernel kernel(std::size_t id) const;
  /// Every kernel, in order of ID.
  [[nodiscard]] std::vector<Kernel> kernels() const;

  /// The names of CUDA C++'s `__device__` and `__constant__` variables, or of OpenCL C's
  /// program-scope ones, in byte order.
  [[nodiscard]] std::vector<std::string> variable_names() const;
  /// The memory of a variable, as a buffer of its elements that keeps the program alive. Each build
  /// has variables of its own. Its blocking members wait for all of the device's queues. Throws
  /// `ErrorCode::not_found`, listing the variables that there are, or `ErrorCode::unsupported` if
  /// the backend cannot reach them.
  [[nodiscard]] RawBuffer variable(std::string_view name) const;
  /// Also throws `ErrorCode::invalid_argument` unless a `Buffer<T>` could be given for a pointer to
  /// the variable's elements.
  template <class T>
  [[nodiscard]] Buffer<T> variable(std::string_view name) const {
    return variable(name, type_of<T>).template as<T>();
  }
  [[nodiscard]] RawBuffer variable(std::string_view name, const Type& type) const;

  [[nodiscard]] const std::string& name() const;
  /// Where the build that gave this handle found the program.
  [[nodiscard]] Origin origin() const;
  /// The checks that its kernels make, which are none where Kiln cannot add them.
  [[nodiscard]] Checks checks() const;
  /// The compiler's warnings, after a cache hit too.
  [[nodiscard]] const std::string& log() const;
  /// Why that build missed the caches: one line for each difference from the previous build of a
  /// program of this name. Empty after a hit.
  [[nodiscard]] const std::vector<std::string>& explanation() const;
  [[nodiscard]] Device device() const;

 private:
  friend detail::HandleInternals;
  std::shared_ptr<const detail::ProgramRef> state_;
};

}  // namespace kiln
