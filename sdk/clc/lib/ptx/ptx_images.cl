// The image primitives, on texture and surface objects.
#include "common/primitives.h"

#include "texels.h"

// kiln::backend::PtxImage.
typedef struct {
  uint facts[4];
  uint channels;
  uint channel_bytes;
  ulong surface;
  ulong exact;
  ulong filtered[4];
} Argument;

// The pass `build-entries` replaces this with the address of the kernel's parameter.
PURE const private Argument* __kiln_image_argument(Image image);

HELPER Texel texel_of(const private Argument* argument) {
  return (Texel){argument->facts[FACT_FORMAT], argument->channels, argument->channel_bytes};
}

uint __kiln_image_fact(Image image, Fact fact) { return __kiln_image_argument(image)->facts[fact]; }

// Each shape that is a CUDA array, with its geometry and coordinates in PTX. A layer comes first.
#define FOR_SHAPE(X, ...)                                                               \
  if (shape == SHAPE_1D) X("1d", "{%[x]}", __VA_ARGS__);                                \
  if (shape == SHAPE_1D_ARRAY) X("a1d", "{%[layer], %[x]}", __VA_ARGS__);               \
  if (shape == SHAPE_2D) X("2d", "{%[x], %[y]}", __VA_ARGS__);                          \
  if (shape == SHAPE_2D_ARRAY) X("a2d", "{%[layer], %[x], %[y], %[y]}", __VA_ARGS__);   \
  if (shape == SHAPE_3D) X("3d", "{%[x], %[y], %[z], %[z]}", __VA_ARGS__);
#define PLACE(constraint, at)                                                              \
  [object] "l"(object), [x] constraint(at.x), [y] constraint(at.y), [z] constraint(at.z), \
      [layer] "r"(layer)

HELPER int layer_of(Shape shape, int4 at) { return shape == SHAPE_1D_ARRAY ? at.y : at.z; }

#define TEX_AS(type, geometry, coordinates, mode, coordinate_type, level, constraint)     \
  __asm("tex." mode geometry ".v4." type "." coordinate_type " {%0, %1, %2, %3}, [%[object], " \
        coordinates "]" level ";" : "=r"(r), "=r"(g), "=r"(b), "=r"(a) : PLACE(constraint, at))
#define TEX(...)                                                  \
  do {                                                            \
    if (number == NUMBER_FLOAT) TEX_AS("f32", __VA_ARGS__);       \
    if (number == NUMBER_SIGNED) TEX_AS("s32", __VA_ARGS__);      \
    if (number == NUMBER_UNSIGNED) TEX_AS("u32", __VA_ARGS__);    \
  } while (0)

HELPER uint4 sample(ulong object, Shape shape, Number number, float4 at, int layer) {
  uint r = 0, g = 0, b = 0, a = 0;
  // Without a level, the assembler spends a register on one.
  FOR_SHAPE(TEX, "level.", "f32", ", 0.0", "f")
  return (uint4)(r, g, b, a);
}

// The texture clamps coordinates that are floats, and then takes their floor.
uint4 __kiln_image_fetch_clamped(Image image, Shape shape, Number number, int4 at) {
  const private Argument* argument = __kiln_image_argument(image);
  const uint4 channels =
      sample(argument->exact, shape, number, convert_float4(at), layer_of(shape, at));
  return colour_of(texel_of(argument), number, channels);
}

uint4 __kiln_image_fetch(Image image, Shape shape, Number number, int4 at) {
  const private Argument* argument = __kiln_image_argument(image);
  const ulong object = argument->exact;
  const int layer = 0;
  uint r, g, b, a;
  // Integer coordinates save conversions. But with one axis they are what CUDA C++ uses for linear
  // memory alone, so the other shapes are read as it reads them.
  if (shape == SHAPE_1D_BUFFER) {
    TEX("1d", "{%[x]}", "", "s32", "", "r");
  } else if (shape == SHAPE_2D) {
    TEX("2d", "{%[x], %[y]}", "", "s32", "", "r");
  } else {
    return __kiln_image_fetch_clamped(image, shape, number, at);
  }
  return colour_of(texel_of(argument), number, (uint4)(r, g, b, a));
}

float4 __kiln_image_filter(Image image, Shape shape, Addressing addressing, float4 at) {
  const private Argument* argument = __kiln_image_argument(image);
  const uint4 channels = sample(argument->filtered[addressing], shape, NUMBER_FLOAT, at,
                                layer_of(shape, convert_int4(at)));
  return as_float4(colour_of(texel_of(argument), NUMBER_FLOAT, channels));
}

// A surface counts x in bytes. `.cg` keeps a load from a stale line of the first-level cache.
#define SULD(geometry, coordinates, type, registers, ...)                                  \
  __asm volatile("suld.b." geometry ".cg." type ".zero " registers ", [%[object], " coordinates \
                 "];" : __VA_ARGS__ : PLACE("r", at) : "memory")
#define SUST(geometry, coordinates, type, registers, ...)                                  \
  __asm volatile("sust.b." geometry "." type ".zero [%[object], " coordinates "], " registers \
                 ";" : : __VA_ARGS__, PLACE("r", at) : "memory")

// The first `bytes` bytes of `words`, at a texel of a surface or of a buffer.
HELPER void store_bytes(ulong object, Shape shape, int4 at, uint bytes, uint4 words) {
  const int layer = layer_of(shape, at);
  const ulong address = object + (ulong)at.x * bytes;
  const bool on_buffer = shape == SHAPE_1D_BUFFER;
  at.x = (uint)at.x * bytes;
  if (bytes == 16) {
    if (on_buffer) *(global uint4*)address = words;
    FOR_SHAPE(SUST, "v4.b32", "{%0, %1, %2, %3}", "r"(words.x), "r"(words.y), "r"(words.z),
              "r"(words.w))
  } else if (bytes == 4) {
    if (on_buffer) *(global uint*)address = words.x;
    FOR_SHAPE(SUST, "b32", "{%0}", "r"(words.x))
  } else if (bytes == 8) {
    if (on_buffer) *(global uint2*)address = words.xy;
    FOR_SHAPE(SUST, "v2.b32", "{%0, %1}", "r"(words.x), "r"(words.y))
  } else if (bytes == 2) {
    if (on_buffer) *(global ushort*)address = words.x;
    FOR_SHAPE(SUST, "b16", "{%0}", "h"((ushort)words.x))
  } else {
    if (on_buffer) *(global uchar*)address = words.x;
    FOR_SHAPE(SUST, "b8", "{%0}", "h"((ushort)words.x))
  }
}

uint4 __kiln_image_load(Image image, Shape shape, Number number, int4 at) {
  const private Argument* argument = __kiln_image_argument(image);
  const ulong object = argument->surface;
  const uint bytes = argument->channels * argument->channel_bytes;
  const int layer = layer_of(shape, at);
  const ulong address = object + (ulong)at.x * bytes;
  const bool on_buffer = shape == SHAPE_1D_BUFFER;
  at.x = (uint)at.x * bytes;
  uint w0 = 0, w1 = 0, w2 = 0, w3 = 0;
  uint4 words = 0;
  ushort small = 0;
  if (bytes == 16) {
    if (on_buffer) words = *(const global uint4*)address;
    FOR_SHAPE(SULD, "v4.b32", "{%0, %1, %2, %3}", "=r"(w0), "=r"(w1), "=r"(w2), "=r"(w3))
  } else if (bytes == 4) {
    if (on_buffer) words.x = *(const global uint*)address;
    FOR_SHAPE(SULD, "b32", "{%0}", "=r"(w0))
  } else if (bytes == 8) {
    if (on_buffer) words.xy = *(const global uint2*)address;
    FOR_SHAPE(SULD, "v2.b32", "{%0, %1}", "=r"(w0), "=r"(w1))
  } else if (bytes == 2) {
    if (on_buffer) words.x = *(const global ushort*)address;
    FOR_SHAPE(SULD, "b16", "{%0}", "=h"(small))
  } else {
    if (on_buffer) words.x = *(const global uchar*)address;
    FOR_SHAPE(SULD, "b8", "{%0}", "=h"(small))
  }
  if (!on_buffer) words = (uint4)(w0 | small, w1, w2, w3);
  return unpacked(texel_of(argument), number, words);
}

void __kiln_image_store(Image image, Shape shape, Number number, int4 at, uint4 colour) {
  const private Argument* argument = __kiln_image_argument(image);
  const uint bytes = argument->channels * argument->channel_bytes;
  // Whole words need no converting: no BGRA is that wide.
  if (bytes == 16) {
    store_bytes(argument->surface, shape, at, 16, colour);
  } else if (argument->channel_bytes == 4 && bytes == 4) {
    store_bytes(argument->surface, shape, at, 4, colour);
  } else {
    store_bytes(argument->surface, shape, at, bytes, packed(texel_of(argument), number, colour));
  }
}
