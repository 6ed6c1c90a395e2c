// ctz, rotate, cl_khr_extended_bit_ops and cl_khr_integer_dot_product.
#pragma once

#define BITS_OF(T) (uint)(sizeof(T) * 8)

// A field may be empty or the whole number, and then one shift would be by the full width.
#define BIT_FUNCTIONS(T, Signed, Unsigned, reverse)                                  \
  BUILTIN T ctz(T x) { return __builtin_ctzg((Unsigned)x, (int)BITS_OF(T)); }        \
  BUILTIN T bit_reverse(T x) { return reverse((Unsigned)x); }                        \
  BUILTIN T bitfield_insert(T base, T field, uint offset, uint count) {              \
    const Unsigned mask = (Unsigned) ~(Unsigned)0 >> (BITS_OF(T) - count) << offset; \
    return count == 0 ? base : (base & ~mask) | ((Unsigned)field << offset & mask);  \
  }                                                                                  \
  BUILTIN Signed bitfield_extract_signed(T x, uint offset, uint count) {             \
    const Signed top = (Unsigned)x << (BITS_OF(T) - offset - count);                 \
    return count == 0 ? 0 : top >> (BITS_OF(T) - count);                             \
  }                                                                                  \
  BUILTIN Unsigned bitfield_extract_unsigned(T x, uint offset, uint count) {         \
    const Unsigned top = (Unsigned)x << (BITS_OF(T) - offset - count);               \
    return count == 0 ? 0 : top >> (BITS_OF(T) - count);                             \
  }
#define BIT_FUNCTIONS_OF(T, bits)                       \
  BIT_FUNCTIONS(T, T, u##T, __builtin_bitreverse##bits) \
  BIT_FUNCTIONS(u##T, T, u##T, __builtin_bitreverse##bits)
BIT_FUNCTIONS_OF(char, 8)
BIT_FUNCTIONS_OF(short, 16)
BIT_FUNCTIONS_OF(int, 32)
BIT_FUNCTIONS_OF(long, 64)

// The optimiser finds no rotation in libclc's, unless the count is a constant.
#define ROTATE(T, bits) \
  BUILTIN T rotate(T x, T count) { return __builtin_rotateleft##bits(x, count); }
ROTATE(int, 32)
ROTATE(uint, 32)
ROTATE(long, 64)
ROTATE(ulong, 64)

HELPER int byte_of(uint word, int place, bool is_signed) {
  return is_signed ? (char)(word >> 8 * place) : (uchar)(word >> 8 * place);
}

__attribute__((weak)) uint __kiln_dot_bytes(uint a, uint b, uint sum, bool a_is_signed,
                                            bool b_is_signed) {
#pragma unroll
  for (int i = 0; i < 4; ++i) sum += byte_of(a, i, a_is_signed) * byte_of(b, i, b_is_signed);
  return sum;
}

#define DOT_PRODUCTS(signs, T, A, B)                                                            \
  BUILTIN T dot_4x8packed_##signs##_##T(uint a, uint b) {                                       \
    return __kiln_dot_bytes(a, b, 0, (A)(-1) < 0, (B)(-1) < 0);                                 \
  }                                                                                             \
  BUILTIN T dot_acc_sat_4x8packed_##signs##_##T(uint a, uint b, T sum) {                        \
    return __builtin_elementwise_add_sat(dot_4x8packed_##signs##_##T(a, b), sum);               \
  }                                                                                             \
  BUILTIN T dot(A##4 a, B##4 b) { return dot_4x8packed_##signs##_##T(as_uint(a), as_uint(b)); } \
  BUILTIN T dot_acc_sat(A##4 a, B##4 b, T sum) {                                                \
    return dot_acc_sat_4x8packed_##signs##_##T(as_uint(a), as_uint(b), sum);                    \
  }
DOT_PRODUCTS(uu, uint, uchar, uchar)
DOT_PRODUCTS(ss, int, char, char)
DOT_PRODUCTS(us, int, uchar, char)
DOT_PRODUCTS(su, int, char, uchar)
