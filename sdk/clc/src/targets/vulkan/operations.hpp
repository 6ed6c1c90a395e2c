#pragma once

#include "targets/vulkan/ir.hpp"

#include <cstdint>
#include <optional>
#include <vector>

// What Vulkan does that LLVM IR has no instruction for. In the IR an operation is a call to the
// function `vulkan.NAME`; only the writer knows its GLSL, in glsl/spelling.cpp.
namespace kiln::clc::vulkan {

// clang-format off
#define KILN_VULKAN_OPERATIONS(X) \
  /* Arithmetic on the operands' own type, as the LLVM intrinsics of these names do it. */ \
  X(abs) X(floor) X(ceil) X(trunc) X(round_even) X(round_away) X(sqrt) X(fma) X(min) X(max) \
  X(leading_zeros) X(trailing_zeros) X(count_ones) X(reverse_bits) \
  /* A 64-bit integer from its low and high words. */ \
  X(join_words) \
  /* Float arithmetic: within OpenCL's bound for any divisor; correctly rounded; within Vulkan's. */ \
  X(divide) X(exact_divide) X(exact_sqrt) X(native_divide) X(native_rsqrt) X(native_sin) \
  X(native_cos) X(native_exp2) X(native_log2) X(pack_half) X(unpack_half) \
  /* Correct rounding, where the device's own instruction may lack it. */ \
  X(fma_in_double) X(fma_in_integers) X(compensated_fma) X(exact_fma) X(double_divide) \
  X(double_sqrt) \
  /* Two halves in a word, and the dot products of four bytes. */ \
  X(pair_add) X(pair_subtract) X(pair_multiply) X(pair_fma) X(pair_min) X(pair_max) \
  X(pair_negate) X(signed_dot) X(unsigned_dot) X(mixed_dot) \
  /* The launch. The first six take an axis, and `pushed_argument` an offset in the argument block. */ \
  X(local_id) X(local_size) X(group_id) X(first_id) X(first_group) X(groups) X(dimensions) \
  X(constants_address) X(arguments_address) X(pushed_argument) \
  /* Cooperation. The `global_` forms order global memory too. */ \
  X(barrier) X(global_barrier) X(fence) X(global_fence) X(sub_group_id) X(sub_group_lane) \
  X(sub_group_barrier) X(sub_group_shuffle) X(sub_group_shuffle_xor) X(sub_group_ballot) \
  /* Images, by `emit_image_access`. */ \
  X(image_fetch) X(image_filter) X(image_load) X(image_store) \
  /* Accesses, by `emit_access`. `and_word` and `or_word` spare other work-items' bits of the word. */ \
  X(load) X(store) X(and_word) X(or_word) X(atomic_add) X(atomic_and) X(atomic_or) X(atomic_xor) \
  X(atomic_min) X(atomic_max) X(atomic_exchange) X(atomic_compare_exchange) \
  /* For drivers' faults. `opaque_zero` is a zero of any scalar type that no driver can know; \
     nor can it know two with different operands to be equal. */ \
  X(opaque_zero) X(emulated_round_even) X(emulated_round_away) X(emulated_floor) \
  X(emulated_ceil) X(emulated_trunc)
// clang-format on

enum class Op {
#define KILN_ENUMERATOR(name) name,
  KILN_VULKAN_OPERATIONS(KILN_ENUMERATOR)
#undef KILN_ENUMERATOR
};

/// What the optimiser may assume. An operation that `writes` is never moved, merged or dropped.
enum class Effect { none, reads, writes };

llvm::Value* emit(Builder& builder, Op op, Type* result, llvm::ArrayRef<llvm::Value*> operands = {},
                  Effect effect = Effect::none);
/// Puts `op` in the place of a call, with its arguments and its effect.
void replace_call(llvm::CallInst& call, Op op);
/// Empty for any other instruction.
std::optional<Op> operation_of(const llvm::Instruction& instruction);

/// The memory that an access reaches, and the type that it sees there.
struct Place {
  enum class Storage {
    global,           ///< This and the next three are reached by a 64-bit address.
    coherent_global,  ///< Other work-items may see it through a fence.
    volatile_global,
    read_only_global,
    local_view,   ///< Shared memory, seen as any type. This and the rest are indexed.
    local_words,  ///< Shared memory that has only this type.
    private_array,
  };
  enum class Number { unsigned_integer, signed_integer, real };

  Storage storage;
  Number number;
  unsigned unit;  ///< Bytes in each lane.
  unsigned lanes;
  unsigned array = 0;  ///< Which of the kernel's `private_arrays`.
};

/// `operands` are the address or index, then the values: for a store, one for each lane.
llvm::Value* emit_access(Builder& builder, Op op, Type* result, const Place& place,
                         llvm::ArrayRef<llvm::Value*> operands, Effect effect = Effect::writes);
/// Empty unless the instruction came from `emit_access`.
std::optional<Place> place_of(const llvm::Instruction& instruction);

/// An image parameter, as one access sees it. The numbers are those of lib/common/primitives.h.
struct ImageView {
  enum class Shape { line, buffer, lines, plane, planes, volume };
  enum class Number { real, signed_integer, unsigned_integer };
  enum class Access { sampled, written, read_and_written };

  unsigned binding;
  Shape shape;
  Number number;
  Access access;
  unsigned sampler = 0;  ///< For `image_filter`.

  /// With the layer.
  [[nodiscard]] unsigned coordinates() const {
    return shape < Shape::lines ? 1 : shape < Shape::planes ? 2 : 3;
  }
};

/// `operands` are the coordinates, then for a store the bits of four channels. A read gives those.
llvm::Value* emit_image_access(Builder& builder, Op op, const ImageView& view,
                               llvm::ArrayRef<llvm::Value*> operands);
/// Empty unless the instruction came from `emit_image_access`.
std::optional<ImageView> image_of(const llvm::Instruction& instruction);

/// The length of each of a kernel's private arrays, in 32-bit words.
void set_private_arrays(llvm::Function& kernel, llvm::ArrayRef<std::uint64_t> words);
std::vector<std::uint64_t> private_arrays(const llvm::Function& kernel);
/// The array of the variables whose pointers mix.
inline constexpr unsigned private_pool = 0;

/// What a pass asks of the writer for a whole kernel.
enum class Mark {
  one_row,            ///< Vulkan runs the work-group as one row.
  guards_loops,       ///< Each loop starts with a way out that is never taken.
  ends_spare_lanes,   ///< Lanes beyond the group's last work-item return at once.
  reports_cut_loops,  ///< The kernel ends with a short loop, and sets its status if that is cut.
  uses_channel,       ///< The argument block ends with the channel's address.
};
void set_mark(llvm::Function& kernel, Mark mark);
bool has_mark(const llvm::Function& kernel, Mark mark);

}  // namespace kiln::clc::vulkan
