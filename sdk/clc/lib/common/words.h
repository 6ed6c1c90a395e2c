// Moves a value of any scalar type between lanes, 32 bits at a time.
#pragma once

#define BY_WORDS_INTEGER(qualifier, name, move, T) \
  qualifier T name(T x, uint where) { return (T)move((uint)x, where); }
#define BY_WORDS_WIDE(qualifier, name, move, T)                                            \
  qualifier T name(T x, uint where) {                                                      \
    const ulong bits = as_ulong(x);                                                        \
    return as_##T(move((uint)bits, where) | (ulong)move((uint)(bits >> 32), where) << 32); \
  }

/// Defines `name(T value, uint where)` for every scalar type from `uint move(uint, uint)`.
#define BY_WORDS(qualifier, name, move)           \
  BY_WORDS_INTEGER(qualifier, name, move, char)   \
  BY_WORDS_INTEGER(qualifier, name, move, uchar)  \
  BY_WORDS_INTEGER(qualifier, name, move, short)  \
  BY_WORDS_INTEGER(qualifier, name, move, ushort) \
  BY_WORDS_INTEGER(qualifier, name, move, int)    \
  BY_WORDS_INTEGER(qualifier, name, move, uint)   \
  BY_WORDS_WIDE(qualifier, name, move, long)      \
  BY_WORDS_WIDE(qualifier, name, move, ulong)     \
  BY_WORDS_WIDE(qualifier, name, move, double)    \
  qualifier float name(float x, uint where) { return as_float(move(as_uint(x), where)); }
