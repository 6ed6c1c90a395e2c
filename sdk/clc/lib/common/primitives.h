// What the common built-ins are written in. Each target either defines these in a library of its
// own, or leaves them undefined and lowers the calls.
//
// An undefined function that is declared PURE may be moved, merged and speculated. Any other is
// convergent, and may touch all memory.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Weak, so that a call from the same library still reaches a target's own version.
#define BUILTIN __attribute__((overloadable, weak))
#define HELPER static inline __attribute__((overloadable, always_inline, unused))
#define PURE __attribute__((const))

// `axis` is always the constant 0, 1 or 2. Sizes are constants under reqd_work_group_size.
PURE uint __kiln_local_id(uint axis);
PURE uint __kiln_local_size(uint axis);
PURE uint __kiln_group_id(uint axis);  // Within this part of the launch.

// The fields of kiln::backend::GridArguments.
PURE ulong __kiln_first_id(uint axis);
PURE uint __kiln_first_group(uint axis);
PURE uint __kiln_groups(uint axis);
PURE uint __kiln_dimensions(void);

// `flags` holds CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE, and need not be a constant.
void __kiln_barrier(uint flags);
void __kiln_fence(uint flags);

// Atomics need no primitive: they are relaxed `atomicrmw` and `cmpxchg` instructions on 32- and
// 64-bit integers, and `atomicrmw fadd` for kiln_atomic_add.

// Sub-groups are full, except for the last of a work-group.
PURE uint __kiln_sub_group_width(void);
PURE uint __kiln_sub_group_id(void);
PURE uint __kiln_sub_group_lane(void);
void __kiln_sub_group_barrier(uint flags);
uint __kiln_sub_group_shuffle(uint value, uint lane);

// The common library defines the rest in portable code; a target may do better.
typedef enum { TO_NEAREST_EVEN, TOWARD_ZERO, TOWARD_POSITIVE, TOWARD_NEGATIVE } Rounding;
float __kiln_float_from_half(ushort bits);
ushort __kiln_half_from_float(float value, Rounding rounding);
ushort __kiln_half_from_double(double value, Rounding rounding);
uint __kiln_sub_group_shuffle_xor(uint value, uint mask);
uint __kiln_sub_group_shuffle_up(uint value, uint distance);
uint __kiln_sub_group_shuffle_down(uint value, uint distance);
