// Every work-item applies every atomic, to global memory and to its group's local memory.
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

#define CELLS 11
#define APPLY(prefix, cells, T, x)                            \
  prefix##_add(cells + 0, x);                                 \
  prefix##_sub(cells + 1, x);                                 \
  prefix##_inc(cells + 2);                                    \
  prefix##_dec(cells + 3);                                    \
  prefix##_min(cells + 4, x);                                 \
  prefix##_max(cells + 5, x);                                 \
  prefix##_and(cells + 6, x);                                 \
  prefix##_or(cells + 7, x);                                  \
  prefix##_xor(cells + 8, x);                                 \
  prefix##_add(cells + 9, prefix##_xchg(cells + 10, (T)0));   \
  prefix##_cmpxchg(cells + 9, (T)1, (T)2);

// One group. `cells` holds the global results, then the local ones.
#define ATOMICS(prefix, T)                                            \
  kernel void apply_##T(global const T* values, global T* cells) { \
    local T shared[CELLS];                                            \
    const int i = get_local_id(0);                                    \
    if (i < CELLS) shared[i] = cells[CELLS + i];                      \
    barrier(CLK_LOCAL_MEM_FENCE);                                     \
    APPLY(prefix, cells, T, values[i])                                \
    APPLY(prefix, shared, T, values[i])                               \
    barrier(CLK_LOCAL_MEM_FENCE);                                     \
    if (i < CELLS) cells[CELLS + i] = shared[i];                      \
  }

ATOMICS(atomic, int)
ATOMICS(atom, uint)
#ifdef cl_khr_int64_extended_atomics
ATOMICS(atom, long)
ATOMICS(atom, ulong)
#endif

// sums[0] counts the work-items, and sums[1] adds up the old values that they got in their groups.
#define REAL_SUM(T)                                            \
  kernel void sum_##T(global T* sums) {                        \
    local T count;                                             \
    if (get_local_id(0) == 0) count = 0;                       \
    barrier(CLK_LOCAL_MEM_FENCE);                              \
    kiln_atomic_add(sums + 1, kiln_atomic_add(&count, (T)1));  \
    barrier(CLK_LOCAL_MEM_FENCE);                              \
    if (get_local_id(0) == 0) kiln_atomic_add(sums, count);    \
  }

#ifdef KILN_ATOMIC_ADD_FLOAT
REAL_SUM(float)
#endif
#ifdef KILN_ATOMIC_ADD_DOUBLE
REAL_SUM(double)
#endif
