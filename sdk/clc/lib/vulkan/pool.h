// Places in the pool that holds large private arrays. A bit of its map stands for 32 work-items,
// and a group takes an aligned run of bits in one word. `claim` is the first of those, and then the
// count of the work-items that have not ended.
#pragma once

#include "common/group.h"
#include "common/primitives.h"

#define NO_PLACE 0xffffffffu

HELPER uint bits_of_group(void) { return 1u << (32 - clz((items_in_group() - 1) / 32)); }
HELPER uint run_of_bits(uint first) { return ~0u >> (32 - bits_of_group()) << first % 32; }

// Gives the work-item's place. The groups that hold the others are running, so they come free.
uint __kiln_enter_pool(volatile global uint* map, uint words, local uint* claim) {
  const uint most_tries = place_in_group() == 0 ? 1u << 26 : 0;
  uint first = NO_PLACE;
  uint next = __kiln_group_id(0) * bits_of_group();
#pragma nounroll
  for (uint tries = 0; tries < most_tries && first == NO_PLACE; ++tries) {
    next = (next + bits_of_group()) % (32 * words);
    const uint taken = map[next / 32], wanted = run_of_bits(next);
    if ((taken & wanted) == 0 && atomic_cmpxchg(map + next / 32, taken, taken | wanted) == taken) {
      first = next;
    }
  }
  if (place_in_group() == 0) {
    claim[0] = first;
    claim[1] = items_in_group();
  }
  __kiln_barrier(CLK_LOCAL_MEM_FENCE);
  return claim[0] == NO_PLACE ? NO_PLACE : 32 * claim[0] + place_in_group();
}

// It has no barrier, since some work-items may have trapped or returned long before.
void __kiln_leave_pool(volatile global uint* map, local uint* claim) {
  __kiln_fence(CLK_GLOBAL_MEM_FENCE);
  if (atomic_dec(claim + 1) == 1) atomic_and(map + claim[0] / 32, ~run_of_bits(claim[0]));
}
