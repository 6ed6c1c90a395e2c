#pragma once

#include <kiln/type.hpp>

#include <cstdint>
#include <string>

namespace kiln {

enum class ParameterKind : std::uint32_t {
  value,   ///< Passed by value.
  buffer,  ///< A pointer to global or constant memory.
  local,   ///< A pointer to group-local memory, sized at launch.
  opaque,  ///< Only the size is known (PTX): a value of that size or, if that is 8, a buffer.
  image,   ///< `type_name` gives its access and shape: `read_only image2d_t`.
  sampler,
};

/// What OpenCL C may say of a pointer parameter. Cache entries hold the numbers.
enum class Qualifier : std::uint32_t {
  constant_memory,  ///< `__constant`, which implies the next.
  const_data,
  volatile_data,
  restrict_pointer,
};

/// One parameter of a kernel.
struct Parameter {
  std::string name;       ///< Empty where the language hides it.
  std::string type_name;  ///< With typedefs resolved and no qualifiers: `float*`, `uint4`, `Cell`.
  ParameterKind kind = ParameterKind::value;
  Type type;  ///< Of the value, or of what a pointer points to.

  friend bool operator==(const Parameter&, const Parameter&) = default;
};

/// A member of a struct. A member that is itself a struct is followed by its own, one level deeper.
struct StructField {
  std::string name;          ///< Empty for an anonymous struct or union.
  Type type;                 ///< Of one element. A union or a pointer is a struct with no members.
  std::uint64_t offset = 0;  ///< Bytes from the start of the struct that holds it.
  std::uint64_t count = 1;   ///< Elements, over all of an array's dimensions.
  std::uint32_t depth = 0;

  friend bool operator==(const StructField&, const StructField&) = default;
};

}  // namespace kiln
