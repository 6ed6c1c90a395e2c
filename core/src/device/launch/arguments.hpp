#pragma once

#include <kiln/argument.hpp>
#include <span>
#include <string>

#include "device/program/loaded_program.hpp"

namespace kiln::detail {

/// Throws `ErrorCode::invalid_argument`: "cannot launch 'NAME': `cause`".
[[noreturn]] void refuse_launch(const KernelState& kernel, const std::string& cause);

/// The same, for "parameter `index` (...) was given `what`".
[[noreturn]] void refuse_argument(const KernelState& kernel, std::size_t index,
                                  const std::string& what);

/// Whether elements of type `given` may be seen as `wanted`.
bool pointee_matches(const Type& given, const Type& wanted);

/// Checks one argument and gives the plugin's form, which may point to `converted`.
kiln_abi_argument bind_argument(const KernelState& kernel, std::size_t index, const Argument& given,
                                std::uint64_t& converted);

/// Checks `given` against the kernel's parameters and writes the plugin's form to `bound`. A number
/// that had to be converted is kept in `converted`. Both have room for `given.size()` items.
void bind_arguments(const KernelState& kernel, std::span<const Argument> given,
                    kiln_abi_argument* bound, std::uint64_t* converted);

}  // namespace kiln::detail
