// Lists of types, for defining a built-in once.
#pragma once

#define EACH_INTEGER(X) X(char) X(uchar) X(short) X(ushort) X(int) X(uint) X(long) X(ulong)
#define EACH_REAL(X) X(float) X(double)
#define EACH_SCALAR(X) EACH_INTEGER(X) EACH_REAL(X)

#define EACH_WRITABLE_SPACE(X, ...) \
  X(global, __VA_ARGS__) X(local, __VA_ARGS__) X(private, __VA_ARGS__)
#define EACH_SPACE(X, ...) EACH_WRITABLE_SPACE(X, __VA_ARGS__) X(constant, __VA_ARGS__)
