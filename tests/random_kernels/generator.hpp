#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace kiln::test::random_kernels {

inline constexpr std::size_t group_size = 16;
/// The 64-bit words of `memory` that each work-item owns.
inline constexpr std::size_t words_per_item = 16;

/// An OpenCL C program with one kernel, `test(global ulong* memory, constant ulong* extra)`, whose
/// result OpenCL defines to the bit. `extra` holds `words_per_item` words. A seed gives the same
/// text on every platform.
std::string generate(std::uint64_t seed);

}  // namespace kiln::test::random_kernels
