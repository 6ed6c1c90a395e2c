// How kernels walk a tensor. The format picks every branch here at compile time, so CSR pays
// nothing for the other formats. Sizes are data, so all tensors of one format share a program.
//
// Rank 3 has a level of *slices* above its fibers. Beside tile.h's macros, the host defines:
//
//   RANK                        2 or 3
//   DENSE_SLICES, DENSE_FIBERS  the level formats
//   POSITION                    a type that holds any index, stored or not
//   SUM_OVER_SLICES             whether x is indexed by slice, if not by entry; or else by fiber
//   ALIGNED, PACKED             how tiles without short indices are read; see tile.h
#include "tile.h"

typedef POSITION Position;

// A short index, or a word of packed ones.
#if PACKED
typedef uint Code;
#else
typedef ushort Code;
#endif

// Each entry is read once, so it should not push x out of the caches.
#ifdef KILN_CUDA
#define READ_ONCE(address) __builtin_nontemporal_load(address)
#else
#define READ_ONCE(address) (*(address))
#endif

// A stride is the distance in the result between neighbours in that level.
typedef struct {
  ulong slices;
  ulong fibers_per_slice;
  ulong entries_per_fiber;
  ulong slice_stride;
  ulong fiber_stride;
  ulong entry_stride;
} Shape;

typedef struct {
  global const Shape* shape;
  global const Index* slice_indices;
  global const Pointer* fiber_pointers;
  global const Index* fiber_indices;
  global const Pointer* entry_pointers;
  global const Index* entry_indices;
  global const Code* codes;
  global const Value* values;
} Tensor;

// OpenCL C cannot pass pointers in a struct, so each kernel takes them apart and gathers them.
#define TENSOR_PARAMETERS                                                                        \
  global const Shape* restrict shape, global const Index* restrict slice_indices,                \
      global const Pointer* restrict fiber_pointers, global const Index* restrict fiber_indices, \
      global const Pointer* restrict entry_pointers, global const Index* restrict entry_indices, \
      global const Code* restrict codes, global const Value* restrict values
#define TENSOR_FROM_PARAMETERS                                   \
  {shape,          slice_indices, fiber_pointers, fiber_indices, \
   entry_pointers, entry_indices, codes,          values}

// The segment that holds `position`, among the `count` that start at `pointers`.
ulong find_segment(global const Pointer* pointers, ulong count, ulong position) {
  ulong first = 0;
  while (count > 1) {
    const ulong step = count / 2;
    if (pointers[first + step] <= position) first += step;
    count -= step;
  }
  return first;
}

// What a fiber's own indices contribute to the addresses of its entries' operands and results.
typedef struct {
  ulong operand;
  ulong result;
} Place;

Place place_of(const Tensor* tensor, ulong fiber) {
#if RANK == 2
  const ulong index = DENSE_FIBERS ? fiber : tensor->fiber_indices[fiber];
  const Place place = {index, index};
#else
  global const Shape* shape = tensor->shape;
  const ulong slice = DENSE_FIBERS ? fiber / shape->fibers_per_slice
                                   : find_segment(tensor->fiber_pointers, shape->slices, fiber);
  const ulong index =
      DENSE_FIBERS ? fiber - slice * shape->fibers_per_slice : tensor->fiber_indices[fiber];
  const ulong slice_index = DENSE_SLICES ? slice : tensor->slice_indices[slice];
  const Place place = {SUM_OVER_SLICES ? slice_index : index,
                       slice_index * shape->slice_stride + index * shape->fiber_stride};
#endif
  return place;
}

// From here on, fibers and entries are counted from the start of their tile.

// Where a fiber's entries begin and end.
uint2 extent_of(const Tensor* tensor, const Tile* tile, uint fiber) {
  if (tile->flags & IS_PIECE) return (uint2)(0, tile->entries);
#if DENSE_ENTRIES
  return (uint2)(fiber, fiber + 1) * (uint)tensor->shape->entries_per_fiber;
#else
  global const Pointer* pointers = tensor->entry_pointers + tile->first_fiber;
  return (uint2)((uint)pointers[fiber], (uint)pointers[fiber + 1]) - (uint)tile->first_entry;
#endif
}

uint fiber_of(const Tensor* tensor, const Tile* tile, uint entry) {
#if DENSE_ENTRIES
  return tile->flags & IS_PIECE ? 0 : entry / (uint)tensor->shape->entries_per_fiber;
#else
  return find_segment(tensor->entry_pointers + tile->first_fiber, tile->fibers,
                      tile->first_entry + entry);
#endif
}

Value value_of(const Tensor* tensor, const Tile* tile, uint entry) {
  return READ_ONCE(tensor->values + tile->first_entry + entry);
}

bool has_short_indices(const Tile* tile) {
  return WINDOW_BITS != 0 && (tile->flags & HAS_SHORT_INDICES) != 0;
}

Position short_index_of(const Tensor* tensor, const Tile* tile, uint entry) {
  const uint code = READ_ONCE(tensor->codes + tile->first_entry + entry);
  const uint2 pair = code & (2u << WINDOW_BITS) ? tile->windows.hi : tile->windows.lo;
  return code + (code & (1u << WINDOW_BITS) ? pair.y : pair.x);
}

// Past the tile's end this repeats its first four, since a branch would hold back the next reads.
uint4 packed_indices_of(const Tensor* tensor, const Tile* tile, uint k) {
  global const Code* at = tensor->codes + first_packed() + (has_packed(tile, k) ? packed_at(k) : 0);
  return unpack((uint3)(READ_ONCE(at), READ_ONCE(at + GROUP), READ_ONCE(at + 2 * GROUP)));
}

Position full_index_of(const Tensor* tensor, const Tile* tile, uint entry) {
#if DENSE_ENTRIES
  const ulong length = tensor->shape->entries_per_fiber;
  return tile->flags & IS_PIECE ? tile->first_entry - tile->first_fiber * length + entry
                                : entry % (uint)length;
#else
  return READ_ONCE(tensor->entry_indices + tile->first_entry + entry);
#endif
}

Position index_of(const Tensor* tensor, const Tile* tile, uint entry) {
  return has_short_indices(tile) ? short_index_of(tensor, tile, entry)
                                 : full_index_of(tensor, tile, entry);
}
