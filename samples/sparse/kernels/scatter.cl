// Products that sum over a level above the last, as CSC's does: the entries of a fiber go to
// different results, which other fibers add to as well. The host zeroes the result first.
#include "tensor.h"

// On Vulkan, kiln_atomic_add of a double may be a compare-and-swap loop, which a GPU's many
// work-items cannot afford; see below.
#if DOUBLE ? defined(KILN_ATOMIC_ADD_DOUBLE) && !(defined(KILN_VULKAN) && GPU) \
           : defined(KILN_ATOMIC_ADD_FLOAT)

void add_real(volatile global Real* total, Real term) {
  if (term != 0) kiln_atomic_add(total, term);
}

#else

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
Real exchange(volatile global Real* at, Real value) {
  return as_double(atom_xchg((volatile global ulong*)at, as_ulong(value)));
}
#else
Real exchange(volatile global Real* at, Real value) { return atomic_xchg(at, value); }
#endif

// Takes the total out, adds to it and puts it back, and then does the same with whatever another
// work-item left there meanwhile. Rivals thus merge their terms. With compare-and-swap all but one
// would fail and retry, which is quadratic on a full row.
void add_real(volatile global Real* total, Real term) {
  while (term != 0) term = exchange(total, term + exchange(total, 0));
}

#endif

void add_value(global Value* total, Value term) {
#if COMPLEX
  add_real((global Real*)total, term.x);
  add_real((global Real*)total + 1, term.y);
#else
  add_real(total, term);
#endif
}

// Y += A X, for row-major blocks; a vector is a block of one column. A group takes `lanes` of the
// columns, with neighbouring work-items on neighbouring columns.
GROUP_KERNEL void scatter_block(TENSOR_PARAMETERS, global const Tile* restrict tiles,
                                global const Value* restrict x, global Value* y, ulong columns,
                                uint lanes) {
  const Tensor tensor = TENSOR_FROM_PARAMETERS;
  const Tile tile = tiles[get_group_id(0)];
  const uint item = get_local_id(0);
  const ulong column = get_group_id(1) * lanes + item % lanes;
  if (column >= columns) return;

  // Terms for one result are added up here first, which spares a full row most of its atomics.
  ulong pending_result = 0;
  Value pending = 0;
  for (uint entry = item / lanes; entry < tile.entries; entry += GROUP / lanes) {
    const Place place = place_of(&tensor, tile.first_fiber + fiber_of(&tensor, &tile, entry));
    const ulong index = index_of(&tensor, &tile, entry);
    const ulong result = RANK == 2 ? index : place.result + index * shape->entry_stride;
    if (result != pending_result) {
      add_value(y + pending_result * columns + column, pending);
      pending_result = result;
      pending = 0;
    }
    pending += times(value_of(&tensor, &tile, entry), x[place.operand * columns + column]);
  }
  add_value(y + pending_result * columns + column, pending);
}
