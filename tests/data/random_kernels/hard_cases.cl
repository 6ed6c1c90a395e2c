// Kernels that are hard to put into GLSL. vulkan_kernels.cpp holds the expected results.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

kernel void long_loop(global uint* x, uint count) {
  uint value = x[get_global_id(0)];
#pragma unroll 1
  for (uint i = 0; i < count; ++i) value = value * 1664525u + i;
  x[get_global_id(0)] = value;
}

// Neighbours leave the inner loop at different times, each with the value that it loaded last.
kernel void sum_of_first_above(global const int* sorted, global int* out, int rounds) {
  const int limit = get_global_id(0);
  int value, sum = 0;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll 1
    do {
      value = *sorted++;
    } while (value <= limit);
    sum += value;
  }
  out[limit] = sum;
}

#define FUSED(T)                                                  \
  kernel void fused_##T(global const T* in, global T* out) {      \
    const size_t i = get_global_id(0);                            \
    out[i] = fma(in[3 * i], in[3 * i + 1], in[3 * i + 2]);        \
  }
FUSED(float)
FUSED(double)

kernel void round_doubles(global const double* in, global double* out) {
  const size_t i = get_global_id(0);
  const double x = in[i];
  vstore8((double8)(rint(x), round(x), floor(x), ceil(x), trunc(x), sqrt(x), 3 / x, (float)x), i, out);
}

// Each condition is inside the one before.
#define STEP           \
  if (n-- == 0) break; \
  x[i] += n * n;
#define TEN(code) code code code code code code code code code code
kernel void deep_conditions(volatile global uint* x) {
  const uint i = get_global_id(0);
  uint n = i;
  do {
    TEN(TEN(STEP))
  } while (0);
}

// The optimiser replaces the loop with a product of 65 bits.
kernel void wide_integers(global ulong* x) {
  const size_t i = 2 * get_global_id(0);
  const ulong a = x[i], b = x[i + 1];
  ulong sum = 0;
  for (ulong k = 0; k < (uint)a % 1000; ++k) sum += k * k;
  const __int128 product = (__int128)(long)a * (long)b - b;
  x[i] = sum + (product < (__int128)a << 40);
  x[i + 1] = (product >> (b & 127)) ^ (((unsigned __int128)product << (a & 127)) >> 64);
}

// Values of every width, in one local memory.
kernel void mixed_local_atomics(global long* out) {
  local long wide[2];
  local int narrow[4];
  local uchar bytes[32];
  const int i = get_local_id(0);
  if (i < 2) wide[i] = 0;
  if (i < 4) narrow[i] = 0;
  bytes[i] = i;
  barrier(CLK_LOCAL_MEM_FENCE);
  atom_add(&wide[0], 1L << 33);
  atom_min(&wide[1], -((long)i << 32));
  atomic_add(&narrow[0], bytes[31 - i]);
  atomic_min(&narrow[1], 5 - i);
  if (atomic_cmpxchg(&narrow[2], 0, 77) == 0) atomic_inc(&narrow[3]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i < 6) out[i] = i < 2 ? wide[i] : narrow[i - 2];
}

kernel void atomics_on_bits(global double* x, global float* y) {
  const double twice = 2 * x[0];
  const float thrice = 3 * y[0];
  atom_xchg((global ulong*)x + 1, as_ulong(twice));
  atom_cmpxchg((global ulong*)x + 1, as_ulong(twice), as_ulong(twice + 1));
  atomic_add((global uint*)y + 1, as_uint(thrice));
  atomic_cmpxchg((global uint*)y + 1, as_uint(thrice), as_uint(thrice + 1));
}

constant int primes[] = {2, 3, 5, 7};
constant int squares[] = {0, 1, 4, 9};
constant int* constant tables[] = {primes + 1, 0, squares};

kernel void odd_pointers(global int* out, constant int* given, local int* first) {
  const int i = get_global_id(0);
  constant int* table = tables[i] ? tables[i] : given;
  int own[2] = {i, i};
  int* maybe_own = table[0] == 3 ? own + table[1] % 5 : 0;
  local int* maybe_local = table[0] == 0 ? first : 0;
  out[i] = table[2] + (maybe_own ? 100 + *maybe_own : 0) + (maybe_local ? 1000 : 0);
}

// Clang keeps the initialiser of `rows` as a constant.
kernel void local_pointer_table(global int* out) {
  local int a[2], b[2], c[2];
  local int* rows[] = {c, a, b, c + 1, a + 1, b + 1};
  const int i = get_local_id(0);
  *rows[i] = i;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = i < 2 ? a[i] : i < 4 ? b[i - 2] : c[i - 4];
}

// The two pointers are stored side by side.
kernel void pointer_pairs(global int* out) {
  int a = 10, b = 20;
  int* pairs[4][2] __attribute__((aligned(16))) = {{&a, &b}, {&b, &a}, {&a, &a}, {&b, &b}};
  const int i = get_global_id(0);
  *pairs[i][0] += 1;
  out[i] = *pairs[i][1];
}

// Accesses that would be wrong, had they run.
kernel void untaken_accesses(global int* out) {
  int own[2] = {1, 2};
  own[out[0] & 1] = 5;
  if (out[0] == 7) atomic_inc((global int*)0);
  if (out[0] == 8) atomic_inc((local int*)0);
  if (out[0] == 9) out[1] = *((volatile int*)own + 9);
  out[0] = own[0] + own[1];
}

// libclc looks these up in tables, whatever the argument.
kernel void hyperbolic(global double* x) {
  const size_t i = 2 * get_global_id(0);
  x[i] = sinh(x[i]);
  x[i + 1] = cosh(x[i + 1]);
}

// Each result goes through a narrower type and back, which a driver must not leave out.
kernel void round_trips(global double* x) {
  ushort storage;
  vstore_half((float)x[0], 0, (half*)&storage);
  x[0] = vload_half(0, (half*)&storage);
  x[1] = (float)x[1];
  x[2] = (float)(int)(float)x[2];
  x[3] = (long)x[3];
  x[4] = (int)(float)(int)x[4];
  x[5] = (long)(double)((long)x[5] + 1) - (long)x[5];
}

kernel void saturate_longs(global ulong* x) {
  const ulong a = x[0], b = x[1];
  x[0] = a + b < a ? ULONG_MAX : a + b;
  x[1] = a > b ? a - b : 0;
  x[2] = add_sat((long)a, (long)(int)x[2]);
}

#ifdef cl_khr_subgroups
kernel void narrow_rows(global uint* out) {
  const uint i = get_local_id(0) + 3 * (get_local_id(1) + 4 * get_local_id(2));
  out[i] = sub_group_reduce_add(i) + 1000000 * get_local_size(1);
}
#endif
