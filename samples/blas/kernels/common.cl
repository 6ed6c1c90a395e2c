// The first piece of every program: precision, complex arithmetic and addressing.
//
// The host defines
//   PRECISION  32 or 64, the bits of a real number
//   COMPLEX    0 or 1
//   LANES      the real numbers in a pack, which is the widest load that suits the device
//   GROUP      the work-items of a group
//   TEAM       the work-items that share a sum: GROUP on a GPU, 1 on a CPU

#define INLINE static inline __attribute__((always_inline))
#define GROUP_OF(items) __attribute__((reqd_work_group_size(items, 1, 1)))

// A GPU overlaps loads only if they are issued together. A CPU looks ahead by itself.
#if TEAM > 1
#define OVERLAP_LOADS _Pragma("unroll 4")
#else
#define OVERLAP_LOADS
#endif

#if PRECISION == 64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#else
#define REAL float
#endif

#define JOIN(a, b) a##b
#define VECTOR_OF(type, lanes) JOIN(type, lanes)

typedef REAL real;
typedef VECTOR_OF(REAL, LANES) pack;

#if COMPLEX

typedef VECTOR_OF(REAL, 2) number;
#define PACK (LANES / 2)

INLINE bool equals(number x, real value) { return x.x == value && x.y == 0; }
INLINE real magnitude(number x) { return fabs(x.x) + fabs(x.y); }
INLINE number conjugate_if(int wanted, number x) { return wanted ? (number)(x.x, -x.y) : x; }
INLINE number multiply(number a, number b) { return a * b.x + (number)(-a.y, a.x) * b.y; }
INLINE number multiply_add(number a, number b, number sum) {
  sum += a * b.x;
  return sum + (number)(-a.y, a.x) * b.y;
}

INLINE pack times_i(pack a) {
  pack turned = a;
  turned.even = -a.odd;
  turned.odd = a.even;
  return turned;
}
INLINE pack pack_multiply(pack a, number b) { return a * b.x + times_i(a) * b.y; }
INLINE pack pack_multiply_add(pack a, number b, pack sum) {
  sum += a * b.x;
  return sum + times_i(a) * b.y;
}

#else

typedef real number;
#define PACK LANES

INLINE bool equals(number x, real value) { return x == value; }
INLINE real magnitude(number x) { return fabs(x); }
INLINE number conjugate_if(int wanted, number x) { return x; }
INLINE number multiply(number a, number b) { return a * b; }
INLINE number multiply_add(number a, number b, number sum) { return a * b + sum; }
INLINE pack pack_multiply(pack a, number b) { return a * b; }
INLINE pack pack_multiply_add(pack a, number b, pack sum) { return a * b + sum; }

#endif

// A pack holds PACK numbers.
typedef union {
  pack whole;
  number at[PACK];
} Unpacked;

INLINE number lane(pack numbers, int index) {
  const Unpacked unpacked = {numbers};
  return unpacked.at[index];
}

// alpha x. A factor of 1 leaves a complex infinity as it is, which the product would not.
INLINE number scaled(number alpha, number x) { return equals(alpha, 1) ? x : multiply(alpha, x); }

// *out = alpha x + beta *out, where a beta of 0 discards even a NaN.
INLINE void update(global number* out, number alpha, number x, number beta) {
  const number fresh = scaled(alpha, x);
  *out = equals(beta, 0) ? fresh : fresh + scaled(beta, *out);
}

// Where a batch of matrices lies in its buffer: the position of the first element, and the steps to
// the next row, column and matrix. Layouts and transposes differ only in these.
typedef struct {
  long first, row, column, batch;
} Place;

INLINE long position(Place at, long row, long column, long batch) {
  return at.first + row * at.row + column * at.column + batch * at.batch;
}

// NVIDIA's OpenCL computes get_global_id in 32 bits.
INLINE long item_id(int dimension) {
  return get_group_id(dimension) * (long)get_local_size(dimension) + get_local_id(dimension);
}
