#pragma once

#include <kiln/backend/wire.hpp>
#include <kiln/parameter.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The contract between `kiln-clc` and a plugin that runs what it compiles.
//
// A plugin names one output and lists the device's features, each `NAME` or `NAME=VALUE`.
// `kiln-clc` refuses an output, a version, a feature or a value that it does not know.
//
// Versions. What is written here for a version never changes, and `kiln-clc` serves every version
// up to `opencl_c_version`. A plugin asks for the one that it was written for, as `OUTPUT@VERSION`;
// a bare `OUTPUT` is version 1. A new version is for code that is launched differently. A new
// feature needs none, since only the plugins that list it get what it brings.
//
// For every output:
//   buffer_alignment=16   each buffer argument starts at a multiple of this
//
// Output "reflection": kernels and their parameters, no code.
//   define=NAME[=VALUE]   a macro that the device's own compiler predefines
//   extension=NAME        an OpenCL extension of the device
//   split_lane_stores     if the source assigns to lanes of vectors in global or local memory,
//                         `Binary::image` is the source, rewritten to store only those lanes
//   padded_tables         `Binary::log` has a line `padded: NAME` for each initialised variable in
//                         which data follows the padding of a three-lane vector
//
// Output "ptx": `Binary::image` is PTX, and `KernelInfo::symbol` names the entry.
//   sm=90                 the architecture
//   libdevice=PATH        NVIDIA's maths library, where a toolkit is present
//   The entry takes the kernel's parameters, then `GridArguments` by value. A `__local` parameter
//   is a 32-bit offset into dynamic shared memory. If `KernelInfo::local_memory` is above
//   `ptx_static_local_limit`, the kernel's own arrays fill that many bytes at the start of dynamic
//   shared memory; otherwise they are static. `ptx.hpp` describes images and traps.
//
// Output "glsl": each `KernelInfo::data` is a GLSL compute shader for Vulkan 1.2, with buffer
// device addresses, 8-, 16- and 64-bit integers, 8- and 16-bit storage and scalar block layout.
//   fp64, int64_atomics, shared_int64_atomics, float_atomics, double_atomics, explicit_layout
//   fused_fma32, fused_fma64   `fma` rounds once at that width; otherwise it is emulated
//   subgroup_size=32      sub-group arithmetic and shuffles, at that size
//   push_constants=128    bytes of push constants
//   local_memory=32768    bytes of shared memory
//   driver=NAME           `lavapipe` or `nvidia`: work round that driver's faults; or `other`
//   Specialisation constants 0 to 2 are the group size, and constant 4 is their product.
//   Constant 3 is the bytes of shared memory, a positive multiple of 16 that holds `LocalLayout`.
//   Push constants are `GridArguments`, the address of a 32-bit status word, the address of the
//   program's `ConstantData` (`Binary::image`, if not empty), and the argument block or, if that
//   does not fit, its address. The last two addresses are multiples of 16.
//   A shader may hold a `glsl_read_only_line` for each parameter that it never writes through.
//   GLSL cannot give one float control for two widths, so the plugin adds the execution modes
//   `SignedZeroInfNanPreserve`, `RoundingModeRTE` and `DenormPreserve`, where the device has them.
//   fp16                  16-bit floats, for which the plugin adds those modes too
//   subgroup_ballot       ballots, with `subgroup_size`
//   integer_dot           VK_KHR_shader_integer_dot_product
//   variables             kernels may write `ConstantData`, which then holds each of
//                         `Binary::variables` at its `offset`, a multiple of 16
//   channel               `printf` and traps. A shader that holds `glsl_channel_line` takes the
//                         address of a `ChannelHeader` at `ArgumentBlock::channel`.
//   images                storage images without a format are written; and read, with
//                         `read_write_images`. In descriptor set 0, binding 0 is an array of four
//                         samplers with linear filters and normalised coordinates, which clamp to
//                         the edge, clamp to transparent black, repeat and mirror. The image
//                         parameters follow in order: sampled images or uniform texel buffers if
//                         `read_only`, and otherwise storage ones.
namespace kiln::backend {

/// The latest version of this contract.
inline constexpr std::uint32_t opencl_c_version = 1;

/// Whether `kiln-clc` failed for what Kiln refuses on every backend, or at one of its limits. No
/// other compiler should then be given the source.
inline bool is_refusal_by_clc(const Error& error) {
  const std::string_view reason = error.what();
  return reason.find("Kiln does not support") != reason.npos ||
         reason.find(" sets the limit") != reason.npos;
}

/// Tells a kernel what CUDA and Vulkan do not: the global offset, and its place in a launch that
/// was split to fit the API's grid limits.
struct GridArguments {
  std::array<std::uint64_t, 3> first_id;     ///< Global ID of this part's first work-item.
  std::array<std::uint32_t, 3> first_group;  ///< Group ID of this part's first group.
  std::array<std::uint32_t, 3> groups;       ///< Groups in the whole launch.
  std::uint32_t dimensions;
  std::uint32_t padding;
};
static_assert(sizeof(GridArguments) == 56);

inline constexpr std::uint64_t ptx_static_local_limit = 48 << 10;
/// Each `__local` parameter starts at a multiple of this.
inline constexpr std::uint64_t local_alignment = 16;

inline constexpr std::uint32_t glsl_status_offset = sizeof(GridArguments);
inline constexpr std::uint32_t glsl_constants_offset = glsl_status_offset + 8;
inline constexpr std::uint32_t glsl_arguments_offset = glsl_constants_offset + 8;
/// The bit that a kernel sets in the status word when the driver ended one of its loops early.
inline constexpr std::uint32_t status_loop_cut_short = 1;

inline std::string glsl_read_only_line(std::size_t parameter) {
  return "// Parameter " + std::to_string(parameter) + " is only read.\n";
}

inline constexpr std::string_view glsl_channel_line = "// Writes to the channel.\n";

/// What kernels tell the host. `capacity` 64-bit words follow it, and hold records end to end.
///
/// A record's first word has its length in words in the low half, and a `ChannelRecord` in the high
/// half. A first word of zero ends the records, as `used` and `capacity` do.
struct ChannelHeader {
  std::uint32_t capacity;
  std::uint32_t used;        ///< Words that kernels have claimed. It may pass `capacity`.
  std::uint32_t lost;        ///< Records that did not fit.
  std::uint32_t trapped;     ///< Set by the first work-item that traps, which writes the next two.
  std::uint64_t trap_place;  ///< The address, in `ConstantData`, of the text `FILE:LINE`.
  std::array<std::uint64_t, 3> trap_id;  ///< Its global ID.
};
static_assert(sizeof(ChannelHeader) == 48);

enum class ChannelRecord : std::uint32_t {
  /// The address, in `ConstantData`, of a C format, then a word for each conversion. Conversions
  /// are of scalars, with no `*`. An integer has the length `ll`, and is extended to it; but `%c`
  /// has none. A real with the length `l` is the bits of a `double`, and with none of a `float`.
  /// `%s` and `%p` are addresses.
  print = 1,
};

/// What a GLSL kernel's argument block holds for an image.
struct ImageFacts {
  /// Width, height, and depth or the number of layers, which is last in a 1-D array too. An axis
  /// that the shape lacks has 1.
  std::array<std::uint32_t, 3> size;
  std::uint32_t format;  ///< OpenCL's channel order in the high half, and its data type in the low.
};

constexpr std::uint64_t align_up(std::uint64_t value, std::uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

/// A launch's local memory: the kernel's own arrays, then each `__local` argument in order.
class LocalLayout {
 public:
  explicit constexpr LocalLayout(std::uint64_t own_bytes) : size_(own_bytes) {}

  /// Returns the argument's offset.
  constexpr std::uint64_t add(std::uint64_t bytes) {
    const std::uint64_t offset = align_up(size_, local_alignment);
    size_ = offset + bytes;
    return offset;
  }
  [[nodiscard]] constexpr std::uint64_t size() const { return size_; }

 private:
  std::uint64_t size_;
};

/// Where each argument lies in the argument block of a GLSL kernel. A buffer is a 64-bit address,
/// a `__local` parameter a 32-bit offset into shared memory, an image its `ImageFacts`, and a
/// sampler the 32 bits of its literal.
struct ArgumentBlock {
  std::vector<std::uint32_t> offsets;
  std::uint32_t size = 0;  ///< A multiple of 4.
  std::uint32_t channel = 0;

  explicit ArgumentBlock(std::span<const Parameter> parameters, bool has_channel = false) {
    for (const Parameter& parameter : parameters) {
      std::uint64_t bytes = parameter.type.size;
      if (parameter.kind == ParameterKind::buffer) bytes = 8;
      if (parameter.kind == ParameterKind::local) bytes = 4;
      if (parameter.kind == ParameterKind::image) bytes = sizeof(ImageFacts);
      if (parameter.kind == ParameterKind::sampler) bytes = 4;
      const std::uint64_t alignment = std::clamp<std::uint64_t>(bytes & -bytes, 4, 16);
      offsets.push_back(align_up(size, alignment));
      size = align_up(offsets.back() + bytes, 4);
    }
    if (has_channel) {
      channel = align_up(size, 8);
      size = channel + 8;
    }
  }

  [[nodiscard]] bool fits_push_constants(std::uint32_t limit) const {
    return glsl_arguments_offset + size <= limit;
  }
};

/// The program-scope variables of a GLSL program, which the plugin keeps in a device buffer.
struct ConstantData {
  std::string bytes;
  /// Where `bytes` holds a pointer to other constant data, as a 64-bit offset from its start.
  std::vector<std::uint64_t> pointers;
  /// Room that the kernels need after `bytes`, with no value. It is encoded only if there is some.
  std::uint64_t spare_bytes = 0;

  [[nodiscard]] std::string encode() const {
    WireWriter out;
    out.bytes(bytes).number(pointers.size());
    for (const std::uint64_t position : pointers) out.number(position);
    if (spare_bytes > 0) out.number(spare_bytes);
    return out.take();
  }

  /// Throws `ErrorCode::bad_format` unless `encoded` came from `encode`.
  static ConstantData decode(std::string_view encoded) {
    WireReader in(encoded);
    ConstantData data;
    data.bytes = in.bytes();
    for (std::uint64_t count = in.count(); count > 0; --count) {
      const std::uint64_t position = in.number(data.bytes.size());
      if (data.bytes.size() - position < sizeof(std::uint64_t)) {
        throw Error(ErrorCode::bad_format, "a stored pointer lies outside its constant data");
      }
      data.pointers.push_back(position);
    }
    if (!in.at_end()) data.spare_bytes = in.number(UINT32_MAX);
    return data;
  }

  /// The contents of a buffer whose device address is `address`.
  [[nodiscard]] std::string placed_at(std::uint64_t address) const {
    std::string placed = bytes;
    for (const std::uint64_t position : pointers) {
      std::uint64_t pointer = 0;
      std::memcpy(&pointer, &placed[position], sizeof pointer);
      pointer += address;
      std::memcpy(&placed[position], &pointer, sizeof pointer);
    }
    return placed;
  }
};

}  // namespace kiln::backend
