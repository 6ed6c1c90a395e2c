// Cuts a tensor into tiles, and shortens or packs its indices. The kernels run in their order here.
//
// Where a tile ends depends on where the one before it did. So the tensor is first split into
// *chunks* of equal weight, and a work-item cuts each. An entry weighs 1 and a fiber FIBER_WEIGHT,
// which makes a full tile of either weigh at least TILE_ENTRIES.
#include "tile.h"

// What the host reads back. It starts as zeros.
typedef struct {
  uint invalid;
  uint tiles;
  uint pieces;
  uint long_fibers;
  uint short_tiles;  // Neither of these two counts tiles without entries.
  uint other_tiles;
} Summary;

// For arrays that no Tensor vouches for. The other kernels trust them only if this finds nothing.
kernel void check_csr(global const Pointer* restrict pointers, ulong rows,
                      global const Index* restrict indices, ulong entries, ulong columns,
                      global Summary* restrict summary) {
  const ulong at = get_global_id(0);
  if ((at == 0 && pointers[at] != 0) || (at < rows && pointers[at] > pointers[at + 1]) ||
      (at == rows && pointers[at] != entries) || (at < entries && indices[at] >= columns)) {
    atomic_or(&summary->invalid, 1);
  }
}

typedef struct {
  global const Pointer* pointers;
  ulong dense_length;
} Fibers;

ulong begin_of(Fibers fibers, ulong fiber) {
  return DENSE_ENTRIES ? fiber * fibers.dense_length : fibers.pointers[fiber];
}

// The last fiber from `first` to `last` with at most `limit` before it, if a fiber weighs `weight`.
ulong last_within(Fibers fibers, ulong first, ulong last, uint weight, ulong limit) {
  for (ulong count = last - first + 1; count > 1; count -= count / 2) {
    const ulong middle = first + count / 2;
    if (begin_of(fibers, middle) + weight * middle <= limit) first = middle;
  }
  return first;
}

typedef struct {
  ulong fiber;
  ulong entry;
} Cut;

// The last place where a tile may start that has at most `weight` before it.
Cut cut_before(Fibers fibers, ulong count, ulong weight) {
  const ulong fiber = last_within(fibers, 0, count, FIBER_WEIGHT, weight);
  Cut cut = {fiber, begin_of(fibers, fiber)};
  const ulong length = begin_of(fibers, min(fiber + 1, count)) - cut.entry;
  if (length > TILE_ENTRIES) {
    const ulong into = min(weight - cut.entry - FIBER_WEIGHT * fiber, length - 1);
    cut.entry += into - into % TILE_ENTRIES;
  }
  return cut;
}

// Drafts each chunk's tiles in `slots` places of its own, and counts them and their pieces.
kernel void cut_chunks(global const Pointer* restrict pointers, ulong dense_length,
                       ulong fiber_count, ulong chunk_weight, uint slots,
                       global const Summary* restrict summary, global Tile* restrict drafts,
                       global uint2* restrict counts, ulong chunks) {
  const ulong chunk = get_global_id(0);
  if (chunk >= chunks) return;
  const Fibers fibers = {pointers, dense_length};
  uint tiles = 0;
  uint pieces = 0;
  if (!summary->invalid) {
    Cut at = cut_before(fibers, fiber_count, chunk * chunk_weight);
    const Cut stop = cut_before(fibers, fiber_count, (chunk + 1) * chunk_weight);
    for (; tiles < slots && (at.fiber < stop.fiber || at.entry < stop.entry); ++tiles) {
      Tile tile = {(uint4)0, at.entry, at.fiber, 0, 1, 0, pieces, 0};
      const ulong end = begin_of(fibers, at.fiber + 1);
      if (end - begin_of(fibers, at.fiber) > TILE_ENTRIES) {
        tile.flags = IS_PIECE;
        ++pieces;
        at.entry = min(at.entry + TILE_ENTRIES, end);
        if (at.entry == end) ++at.fiber;
      } else {
        const ulong last = min(at.fiber + TILE_FIBERS, stop.fiber);
        at.fiber = last_within(fibers, at.fiber, last, 0, at.entry + TILE_ENTRIES);
        at.entry = begin_of(fibers, at.fiber);
        tile.fibers = at.fiber - tile.first_fiber;
      }
      tile.entries = at.entry - tile.first_entry;
      drafts[chunk * slots + tiles] = tile;
    }
  }
  counts[chunk] = (uint2)(tiles, pieces);
}

// How many storeys of gather.cl's pyramid leave a work-item few enough numbers to add in good time.
uint depth_for(uint length) { return length <= 32 ? 0 : length <= 32 * FAN_IN ? 1 : 2; }

// Past the tile's end, this repeats its last index.
uint index_in(global const Index* indices, const Tile* tile, uint entry) {
  return indices[tile->first_entry + min(entry, tile->entries - 1u)];
}

#define NONE 0xffffffffu
#define WINDOWS 4

// What a group finds out about its tile.
typedef struct {
  uint starts[WINDOWS + 1];
  uint highest_index;
  uint depth;
} Survey;

// Each window starts at the lowest index that the ones before it leave uncovered.
void find_windows(global const Index* indices, const Tile* tile, local Survey* survey) {
  uint own[ITEM_ENTRIES];
  uint highest = 0;
#pragma unroll
  for (uint k = 0; k < ITEM_ENTRIES; ++k) {
    own[k] = tile->entries > 0 ? index_in(indices, tile, get_local_id(0) + k * GROUP) : NONE;
    highest = max(highest, own[k]);
  }
  if (tile->entries > 0) atomic_max(&survey->highest_index, highest);

  uint uncovered = 0;
#pragma unroll
  for (uint window = 0; window <= WINDOWS; ++window) {
    uint lowest = NONE;
#pragma unroll
    for (uint k = 0; k < ITEM_ENTRIES; ++k) {
      if (own[k] >= uncovered) lowest = min(lowest, own[k]);
    }
    if (lowest != NONE) atomic_min(&survey->starts[window], lowest);
    barrier(CLK_LOCAL_MEM_FENCE);
    uncovered = add_sat(survey->starts[window], 1u << WINDOW_BITS);
  }
}

// One group for each slot of each chunk. `firsts` is the exclusive scan of the chunks' counts.
GROUP_KERNEL void finish_tiles(global const Pointer* restrict pointers, ulong dense_length,
                               global const Index* restrict indices,
                               global const Tile* restrict drafts,
                               global const uint2* restrict firsts, global Tile* restrict tiles,
                               global LongFiber* restrict long_fibers,
                               global Summary* restrict summary) {
  local Survey survey;
  const uint item = get_local_id(0);
  const uint slot = get_group_id(0);
  const size_t chunk = get_group_id(1);
  const uint2 first = firsts[chunk];
  // A spare slot surveys an empty tile: PoCL 3.1 is wrong after a return before the barriers.
  const bool is_used = first.x + slot < firsts[chunk + 1].x;

  if (item <= WINDOWS) survey.starts[item] = NONE;
  if (item == 0) survey.highest_index = survey.depth = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const Fibers fibers = {pointers, dense_length};
  Tile tile = {(uint4)0};
  if (is_used) tile = drafts[chunk * get_num_groups(0) + slot];
  for (uint at = item; at < tile.fibers; at += GROUP) {
    const ulong fiber = tile.first_fiber + at;
    const ulong length = begin_of(fibers, fiber + 1) - begin_of(fibers, fiber);
    const uint depth = depth_for(min(length, (ulong)tile.entries));
    if (depth > 0) atomic_max(&survey.depth, depth);
  }
#if WINDOW_BITS
  find_windows(indices, &tile, &survey);
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item != 0 || !is_used) return;

  const bool is_short = WINDOW_BITS != 0 && survey.starts[WINDOWS] == NONE;
  tile.flags |= survey.depth << DEPTH_SHIFT | (is_short ? HAS_SHORT_INDICES : 0);
  tile.windows = (uint4)(survey.starts[0], survey.starts[1], survey.starts[2], survey.starts[3]) -
                 ((uint4)(0, 1, 2, 3) << WINDOW_BITS);
  tile.highest_index = survey.highest_index;
  tile.piece += first.y;
  tiles[first.x + slot] = tile;

  atomic_inc(&summary->tiles);
  if (tile.entries > 0) atomic_inc(is_short ? &summary->short_tiles : &summary->other_tiles);
  if ((tile.flags & IS_PIECE) && tile.first_entry == begin_of(fibers, tile.first_fiber)) {
    const ulong length = begin_of(fibers, tile.first_fiber + 1) - tile.first_entry;
    const LongFiber fiber = {tile.first_fiber, tile.piece, (length - 1) / TILE_ENTRIES + 1};
    long_fibers[atomic_inc(&summary->long_fibers)] = fiber;
    atomic_add(&summary->pieces, fiber.pieces);
  }
}

GROUP_KERNEL void shorten_indices(global const Tile* restrict tiles,
                                  global const Index* restrict indices,
                                  global ushort* restrict codes) {
  const Tile tile = tiles[get_group_id(0)];
  if (!(tile.flags & HAS_SHORT_INDICES)) return;
  const uint4 starts = tile.windows + ((uint4)(0, 1, 2, 3) << WINDOW_BITS);
  for (uint entry = get_local_id(0); entry < tile.entries; entry += GROUP) {
    const uint index = index_in(indices, &tile, entry);
    const uint2 pair = index >= starts.z ? tile.windows.hi : tile.windows.lo;
    const uint second = index >= starts.z ? starts.w : starts.y;
    codes[tile.first_entry + entry] = index - (index >= second ? pair.y : pair.x);
  }
}

GROUP_KERNEL void pack_indices(global const Tile* restrict tiles,
                               global const Index* restrict indices, global uint* restrict codes) {
  const Tile tile = tiles[get_group_id(0)];
  if (tile.entries == 0) return;
#pragma unroll
  for (uint k = 0; k + 4 <= ITEM_ENTRIES; k += 4) {
    if (!has_packed(&tile, k)) continue;
    const uint3 words = pack((uint4)(index_in(indices, &tile, aligned_entry(&tile, k)),
                                     index_in(indices, &tile, aligned_entry(&tile, k + 1)),
                                     index_in(indices, &tile, aligned_entry(&tile, k + 2)),
                                     index_in(indices, &tile, aligned_entry(&tile, k + 3))));
    global uint* to = codes + first_packed() + packed_at(k);
    to[0] = words.x;
    to[GROUP] = words.y;
    to[2 * GROUP] = words.z;
  }
}
