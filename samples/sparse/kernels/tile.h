// What planning and products share. The last level of a tensor holds the *entries*, and the level
// above it the *fibers*: a matrix's rows in CSR. The host defines:
//
//   DENSE_ENTRIES              the last level's format
//   POINTER, INDEX             the stored integer types
//   ITEM_ENTRIES, ITEM_FIBERS  the most that a tile has for each of a group's work-items
//   FAN_IN                     see gather.cl
//   WINDOW_BITS                see Tile; 0 if no tile has short indices
#include "values.h"

typedef POINTER Pointer;
typedef INDEX Index;

#define TILE_ENTRIES (GROUP * ITEM_ENTRIES)
#define TILE_FIBERS (GROUP * ITEM_FIBERS)

// The work of one group: a run of whole fibers, or a piece of a fiber that is too long for one.
//
// A product is bound by the bytes it reads. The indices in a tile of a banded or mesh matrix
// cluster in a few windows, and 16 bits then do for each: the top two of such a *short index*
// choose the element of `windows` to add to it.
typedef struct {
  uint4 windows;
  ulong first_entry;
  ulong first_fiber;
  ushort entries;
  ushort fibers;
  uint highest_index;  // Set only with short indices.
  uint piece;          // Where a piece leaves its sum.
  uint flags;
} Tile;

#define HAS_SHORT_INDICES 1u
#define IS_PIECE 2u
#define DEPTH_SHIFT 2  // The flags from here up count the storeys that the longest fiber needs.

typedef struct {
  ulong fiber;
  uint first_piece;
  uint pieces;
} LongFiber;

// With scattered indices a product is bound by its requests to the cache, and a read that straddles
// two cache lines is two requests. So each LINE work-items take a stretch of entries that starts on
// a line, wherever the tile does. The few that would thus come before the tile take its end.
#define LINE 32u

uint place_in_lines(uint k) {
  const uint item = get_local_id(0);
  return (item / LINE * ITEM_ENTRIES + k) * LINE + item % LINE;
}

uint lead_of(const Tile* tile) { return (uint)tile->first_entry % LINE; }

// Which entry is a work-item's `k`th. It may lie past the end of a tile that is not full.
uint aligned_entry(const Tile* tile, uint k) {
  const uint place = place_in_lines(k);
  return place - lead_of(tile) + (k == 0 && place < lead_of(tile) ? TILE_ENTRIES : 0);
}

// *Packed indices* have 24 bits. A work-item's four from the `k`th on fill three words that lie
// GROUP apart, with the fourth index in their top bytes. Those past the tile's end are left out.
size_t first_packed(void) { return get_group_id(0) * (TILE_ENTRIES / 4 * 3); }

uint packed_at(uint k) { return k / 4 * 3 * GROUP + get_local_id(0); }

bool has_packed(const Tile* tile, uint k) {
  return place_in_lines(k) < tile->entries + lead_of(tile);
}

uint3 pack(uint4 indices) { return indices.xyz | (uint3)indices.w >> (uint3)(0, 8, 16) << 24; }

uint4 unpack(uint3 words) {
  const uint3 bytes = words >> 24;
  return (uint4)(words & 0xffffff, bytes.x | bytes.y << 8 | bytes.z << 16);
}
