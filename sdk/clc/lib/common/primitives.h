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

// `flags` holds CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE, and need not be a constant. The
// second is set whenever CLK_IMAGE_MEM_FENCE is.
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
// Bit N of the result is set if lane N is active and passes a value other than 0.
uint4 __kiln_sub_group_ballot(uint value);

// The memory that a generic pointer reaches. Generic and private pointers are one type in the IR.
typedef enum { SPACE_PRIVATE = 0, SPACE_GLOBAL = 1, SPACE_LOCAL = 3 } Space;
PURE Space __kiln_space_of(const void* pointer);

// An image is the value of a kernel's parameter, and a sampler the bits of its literal as a
// pointer. `shape`, `number`, `fact` and `addressing` are constants once the built-in is inlined.
typedef const global void* Image;
typedef enum {
  SHAPE_1D,
  SHAPE_1D_BUFFER,
  SHAPE_1D_ARRAY,
  SHAPE_2D,
  SHAPE_2D_ARRAY,
  SHAPE_3D
} Shape;
typedef enum { NUMBER_FLOAT, NUMBER_SIGNED, NUMBER_UNSIGNED } Number;
typedef enum { ADDRESS_EDGE, ADDRESS_BORDER, ADDRESS_REPEAT, ADDRESS_MIRROR } Addressing;
// The words of kiln::backend::ImageFacts.
typedef enum { FACT_WIDTH, FACT_HEIGHT, FACT_DEPTH, FACT_FORMAT } Fact;
PURE uint __kiln_image_fact(Image image, Fact fact);
// A position has a lane for each axis of the shape, then the layer; other lanes are ignored. It
// lies inside the image. A colour is the bits of red, green, blue and alpha as 32-bit numbers, with
// 0, 0, 0 and 1 for those that the format lacks. `fetch` is for `read_only` images, and `load` for
// `read_write` ones; `store` converts as write_image does.
PURE uint4 __kiln_image_fetch(Image image, Shape shape, Number number, int4 position);
uint4 __kiln_image_load(Image image, Shape shape, Number number, int4 position);
void __kiln_image_store(Image image, Shape shape, Number number, int4 position, uint4 colour);
// The linear filter, at any normalised coordinates; a layer is a whole number, inside the image.
PURE __attribute__((nomerge)) float4 __kiln_image_filter(Image image, Shape shape,
                                                         Addressing addressing, float4 position);

// The linker defines these: a constant, and local memory for GROUP_SLOTS numbers of 64 bits.
#define GROUP_SLOTS 32
PURE bool __kiln_has_sub_groups(void);
PURE local void* __kiln_group_slots(void);

// The common library defines the rest in portable code; a target may do better.
typedef enum { TO_NEAREST_EVEN, TOWARD_ZERO, TOWARD_POSITIVE, TOWARD_NEGATIVE } Rounding;
void __kiln_group_fence(void);  // Orders local and global memory, as the work-group sees them.
// A barrier on both kinds of memory, which the lanes of a sub-group may reach by different paths.
void __kiln_meet(void);
// As `fetch`, at the nearest edge for a position that is outside the image on any axis.
PURE uint4 __kiln_image_fetch_clamped(Image image, Shape shape, Number number, int4 position);
float __kiln_float_from_half(ushort bits);
ushort __kiln_half_from_float(float value, Rounding rounding);
ushort __kiln_half_from_double(double value, Rounding rounding);
uint __kiln_sub_group_shuffle_xor(uint value, uint mask);
uint __kiln_sub_group_shuffle_up(uint value, uint distance);
uint __kiln_sub_group_shuffle_down(uint value, uint distance);
// `sum` plus the products of the four bytes of `a` and `b`, each signed or not; the flags are
// constants.
uint __kiln_dot_bytes(uint a, uint b, uint sum, bool a_is_signed, bool b_is_signed);
