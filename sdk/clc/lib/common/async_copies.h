// Each work-item copies its share at once, so waiting is a barrier.
#pragma once

#include "group.h"
#include "types.h"

#define ASYNC_COPY(T, to_space, from_space, to_stride, from_stride)                             \
  BUILTIN event_t async_work_group_strided_copy(to_space T* to, const from_space T* from,       \
                                                size_t count, size_t stride, event_t event) {   \
    _Pragma("nounroll") for (size_t i = place_in_group(); i < count; i += items_in_group()) {   \
      to[i * to_stride] = from[i * from_stride];                                                \
    }                                                                                           \
    return event;                                                                               \
  }                                                                                             \
  BUILTIN event_t async_work_group_copy(to_space T* to, const from_space T* from, size_t count, \
                                        event_t event) {                                        \
    return async_work_group_strided_copy(to, from, count, (size_t)1, event);                    \
  }

#define ASYNC_TYPE(T)                     \
  ASYNC_COPY(T, local, global, 1, stride) \
  ASYNC_COPY(T, global, local, stride, 1) \
  BUILTIN void prefetch(const global T* address, size_t count) {}

#define ASYNC_WIDTHS(T) \
  ASYNC_TYPE(T)         \
  ASYNC_TYPE(T##2) ASYNC_TYPE(T##3) ASYNC_TYPE(T##4) ASYNC_TYPE(T##8) ASYNC_TYPE(T##16)
EACH_SCALAR(ASYNC_WIDTHS)

BUILTIN void wait_group_events(int count, event_t* events) {
  __kiln_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
