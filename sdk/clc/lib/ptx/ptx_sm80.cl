// Instructions that came with compute capability 8.0.
#include "common/primitives.h"

#include "warp.h"

#define REDUCTION(name, T, operation) \
  BUILTIN T sub_group_reduce_##name(T x) { return __nvvm_redux_sync_##operation(x, WHOLE_WARP); }
REDUCTION(add, int, add)
REDUCTION(add, uint, add)
REDUCTION(min, int, min)
REDUCTION(min, uint, umin)
REDUCTION(max, int, max)
REDUCTION(max, uint, umax)
