// Products that sum over the last level, as CSR's does: each fiber gives one result.
//
// A tile has at most TILE_ENTRIES entries and TILE_FIBERS fibers, so all groups do about the same
// work whatever the fibers' lengths, and no loop grows with the tensor.
#include "tensor.h"

// A tile's products form the base of a pyramid in local memory, in which each element above is the
// sum of FAN_IN below. Any run of products then adds up in a few steps on each storey.
#define BASE TILE_ENTRIES
#define PYRAMID (BASE + BASE / FAN_IN + BASE / (FAN_IN * FAN_IN))

// A gap after every 128 bytes keeps fibers of even length out of each other's memory banks.
#define SKEWED(at) ((at) + (at) / (uint)(128 / sizeof(Value)))

Value sum_run(local const Value* pyramid, uint begin, uint end) {
  Value sum = 0;
#pragma unroll 4
  for (uint at = begin; at < end; ++at) sum += pyramid[SKEWED(at)];
  return sum;
}

void add_storey(local Value* pyramid, uint below, uint above) {
  for (uint at = get_local_id(0); at < (above - below) / FAN_IN; at += GROUP) {
    Value sum = 0;
#pragma unroll
    for (uint part = 0; part < FAN_IN; ++part) sum += pyramid[SKEWED(below + at * FAN_IN + part)];
    pyramid[SKEWED(above + at)] = sum;
  }
}

// Takes the ragged ends of the run on each storey, and leaves its middle to the storey above.
Value sum_products(local const Value* pyramid, uint depth, uint begin, uint end) {
  Value sum = 0;
  uint storey = 0;
  for (uint width = BASE; depth > 0 && end - begin >= 2 * FAN_IN; width /= FAN_IN, --depth) {
    const uint first = (begin + FAN_IN - 1) / FAN_IN;
    const uint last = end / FAN_IN;
    sum += sum_run(pyramid, storey + begin, storey + first * FAN_IN);
    sum += sum_run(pyramid, storey + last * FAN_IN, storey + end);
    begin = first;
    end = last;
    storey += width;
  }
  return sum + sum_run(pyramid, storey + begin, storey + end);
}

// Neighbouring work-items load neighbouring entries, and each starts all its loads before it needs
// the first. Past the tile's end it repeats the last entry, which is cheaper than a branch.
void multiply_entries(const Tensor* tensor, const Tile* tile, global const Value* restrict x,
                      local Value* pyramid) {
  const uint item = get_local_id(0);
  uint entries[ITEM_ENTRIES];
  Value products[ITEM_ENTRIES];
  Position indices[ITEM_ENTRIES];
#pragma unroll
  for (uint k = 0; k < ITEM_ENTRIES; ++k) {
    entries[k] = min(ALIGNED ? aligned_entry(tile, k) : item + k * GROUP, tile->entries - 1u);
    products[k] = value_of(tensor, tile, entries[k]);
  }
  if (has_short_indices(tile)) {
#pragma unroll
    for (uint k = 0; k < ITEM_ENTRIES; ++k) indices[k] = short_index_of(tensor, tile, entries[k]);
  } else if (PACKED) {
#pragma unroll
    for (uint k = 0; k + 4 <= ITEM_ENTRIES; k += 4) {
      const uint4 four = packed_indices_of(tensor, tile, k);
      indices[k] = four.x;
      indices[k + 1] = four.y;
      indices[k + 2] = four.z;
      indices[k + 3] = four.w;
    }
  } else {
#pragma unroll
    for (uint k = 0; k < ITEM_ENTRIES; ++k) indices[k] = full_index_of(tensor, tile, entries[k]);
  }
#pragma unroll
  for (uint k = 0; k < ITEM_ENTRIES; ++k) products[k] = times(products[k], x[indices[k]]);
#pragma unroll
  for (uint k = 0; k < ITEM_ENTRIES; ++k) {
    const uint at = ALIGNED ? SKEWED(aligned_entry(tile, k)) : SKEWED(item) + SKEWED(k * GROUP);
    pyramid[at] = products[k];
  }
}

// A group would wait on memory three times in a row: for its tile, its entries and their operands.
// These reads have the first and the last in the cache in time. They fetch a later group's tile,
// and the end of x that a banded matrix is just moving on to. What they return means nothing.
uint warm_caches(global const Tile* tiles, const Tile* tile, global const Value* x) {
  const uint item = get_local_id(0);
  uint bits = 0;
  const size_t later = get_group_id(0) + 4096;  // More groups than a GPU runs at once.
  if (item == 0 && later < get_num_groups(0)) bits |= tiles[later].windows.x;

  const uint back = item * (uint)(32 / sizeof(Value));  // One read fetches 32 bytes.
  if (has_short_indices(tile) && back < min(tile->fibers + 8u, tile->highest_index)) {
    bits |= *(global const uint*)&x[tile->highest_index - back];
  }
  return bits;
}

// A piece of a long fiber leaves its sum in `pieces`, for `add_pieces`.
void store_sum(const Tensor* tensor, const Tile* tile, uint fiber, ulong columns, Value sum,
               global Value* y, global Value* pieces) {
  if (tile->flags & IS_PIECE) {
    pieces[tile->piece * columns] = sum;
  } else {
    y[place_of(tensor, tile->first_fiber + fiber).result * columns] = sum;
  }
}

// y = A x.
GROUP_KERNEL void multiply_vector(TENSOR_PARAMETERS, global const Tile* restrict tiles,
                                  global const Value* restrict x, global Value* restrict y,
                                  global Value* restrict pieces) {
  local Value pyramid[SKEWED(PYRAMID)];
  const Tensor tensor = TENSOR_FROM_PARAMETERS;
  const Tile tile = tiles[get_group_id(0)];
  const uint item = get_local_id(0);

  uint2 extents[ITEM_FIBERS];
#pragma unroll
  for (uint k = 0; k < ITEM_FIBERS; ++k) {
    extents[k] = extent_of(&tensor, &tile, min(item + k * GROUP, tile.fibers - 1u));
  }
  const uint warmed = warm_caches(tiles, &tile, x);
  if (tile.entries > 0) multiply_entries(&tensor, &tile, x, pyramid);
  barrier(CLK_LOCAL_MEM_FENCE);

  // Every tile has a fiber, but the compiler cannot know that, and so keeps the warming reads.
  // Volatile reads would be kept too, but are slower.
  if (warmed == 1 && tile.fibers == 0) *y = 0;

  const uint depth = tile.flags >> DEPTH_SHIFT;
  if (depth > 0) add_storey(pyramid, 0, BASE);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (depth > 1) add_storey(pyramid, BASE, BASE + BASE / FAN_IN);
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
  for (uint k = 0; k < ITEM_FIBERS; ++k) {
    const uint fiber = item + k * GROUP;
    if (fiber < tile.fibers) {
      const Value sum = sum_products(pyramid, depth, extents[k].x, extents[k].y);
      store_sum(&tensor, &tile, fiber, 1, sum, y, pieces);
    }
  }
}

// Y = A X, for row-major blocks. A group takes `lanes` of their columns, with neighbouring
// work-items on neighbouring columns. If the tile has few fibers, a team shares each.
GROUP_KERNEL void multiply_block(TENSOR_PARAMETERS, global const Tile* restrict tiles,
                                 global const Value* restrict x, global Value* restrict y,
                                 global Value* restrict pieces, ulong columns, uint lanes) {
  local Value shares[GROUP];
  const Tensor tensor = TENSOR_FROM_PARAMETERS;
  const Tile tile = tiles[get_group_id(0)];
  const uint item = get_local_id(0);
  const ulong column = get_group_id(1) * lanes + item % lanes;
  const uint team_size = max(GROUP / lanes / tile.fibers, 1u);
  const uint team = item / lanes / team_size;
  const uint member = item / lanes % team_size;

  Value sum = 0;
  for (uint fiber = team; fiber < tile.fibers && column < columns; fiber += GROUP / lanes) {
    const uint2 extent = extent_of(&tensor, &tile, fiber);
    sum = 0;
#pragma unroll 4
    for (uint entry = extent.x + member; entry < extent.y; entry += team_size) {
      const Value operand = x[index_of(&tensor, &tile, entry) * columns + column];
      sum += times(value_of(&tensor, &tile, entry), operand);
    }
    if (team_size == 1) store_sum(&tensor, &tile, fiber, columns, sum, y + column, pieces + column);
  }

  shares[item] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (team_size > 1 && member == 0 && team < tile.fibers && column < columns) {
    for (uint other = 1; other < team_size; ++other) sum += shares[item + other * lanes];
    store_sum(&tensor, &tile, team, columns, sum, y + column, pieces + column);
  }
}

// One group for each long fiber and column.
GROUP_KERNEL void add_pieces(TENSOR_PARAMETERS, global const LongFiber* restrict long_fibers,
                             global const Value* restrict pieces, global Value* restrict y,
                             ulong columns) {
  local Value scratch[GROUP];
  const Tensor tensor = TENSOR_FROM_PARAMETERS;
  const LongFiber fiber = long_fibers[get_group_id(0)];
  const ulong column = get_group_id(1);

  Value share = 0;
  for (uint piece = get_local_id(0); piece < fiber.pieces; piece += GROUP) {
    share += pieces[(fiber.first_piece + piece) * columns + column];
  }
  const Value sum = group_sum(scratch, share);
  if (get_local_id(0) == 0) y[place_of(&tensor, fiber.fiber).result * columns + column] = sum;
}
