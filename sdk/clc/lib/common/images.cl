// Images and samplers. Nearest reads are addressed here, in whole texels, so they are exact on
// every device; linear reads go to the hardware's filter. No coordinate reaches outside an image.
#include "primitives.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

#define ADDRESS_BITS 0xE

__attribute__((weak)) constant void* __translate_sampler_initializer(uint bits) {
  return (constant void*)(size_t)bits;
}

HELPER int axes_of(Shape shape) {
  return shape == SHAPE_3D ? 3 : shape == SHAPE_2D || shape == SHAPE_2D_ARRAY ? 2 : 1;
}
HELPER bool has_layers(Shape shape) { return shape == SHAPE_1D_ARRAY || shape == SHAPE_2D_ARRAY; }

// Visits the lanes of a position: the axes, then the layer.
#define EACH_LANE(lane, shape) \
  _Pragma("unroll") for (int lane = 0; lane < axes_of(shape) + has_layers(shape); ++lane)

HELPER int extent(Image image, Shape shape, int lane) {
  return __kiln_image_fact(image, lane < axes_of(shape) ? (Fact)lane : FACT_DEPTH);
}
HELPER int order_of(Image image) { return __kiln_image_fact(image, FACT_FORMAT) >> 16; }

HELPER int clamp_to(int index, int size) { return min(max(index, 0), size - 1); }

// Some place in the image, which is `position` itself if that is inside.
HELPER int4 confine(Image image, Shape shape, int4 position) {
  EACH_LANE(lane, shape) {
    position[lane] = min((uint)position[lane], (uint)extent(image, shape, lane) - 1);
  }
  return position;
}

HELPER uint4 border_colour(Image image, Number number) {
  const int order = order_of(image);
  const bool opaque = order == CLK_R | order == CLK_RG | order == CLK_RGB | order == CLK_LUMINANCE;
  return (uint4)(0, 0, 0, !opaque ? 0 : number == NUMBER_FLOAT ? as_uint(1.0f) : 1);
}

__attribute__((weak)) uint4 __kiln_image_fetch_clamped(Image image, Shape shape, Number number,
                                                       int4 position) {
  EACH_LANE(lane, shape) {
    const int size = extent(image, shape, lane);
    if (lane < axes_of(shape)) position[lane] = clamp_to(position[lane], size);
  }
  return __kiln_image_fetch(image, shape, number, position);
}

HELPER uint4 sample(Image image, Shape shape, Number number, uint sampler, int4 position) {
  const uint addressing = sampler & ADDRESS_BITS;
  bool outside = false;
  EACH_LANE(lane, shape) {
    const int size = extent(image, shape, lane);
    if (lane < axes_of(shape)) {
      outside |= (uint)position[lane] >= (uint)size;
    } else {
      position[lane] = clamp_to(position[lane], size);
    }
  }
  const uint4 colour = __kiln_image_fetch_clamped(image, shape, number, position);
  // A branch here would keep the next read from starting before this one ends.
  const uint4 border = border_colour(image, number);
  return addressing == CLK_ADDRESS_CLAMP && outside ? border : colour;
}

HELPER int nearest_index(float coordinate, int size, uint sampler) {
  const uint addressing = sampler & ADDRESS_BITS;
  if (!(sampler & CLK_NORMALIZED_COORDS_TRUE)) return convert_int_sat_rtn(coordinate);
  if (addressing == CLK_ADDRESS_REPEAT) coordinate -= floor(coordinate);
  if (addressing == CLK_ADDRESS_MIRRORED_REPEAT) {
    coordinate = fabs(coordinate - 2 * rint(0.5f * coordinate));
  }
  const int index = convert_int_sat_rtn(coordinate * size);
  return addressing == CLK_ADDRESS_REPEAT && index == size ? 0 : index;
}

HELPER float4 filter(Image image, Shape shape, uint sampler, float4 position) {
  EACH_LANE(lane, shape) {
    const int size = extent(image, shape, lane);
    if (lane == axes_of(shape)) {
      position[lane] = clamp_to(convert_int_sat_rte(position[lane]), size);
    } else if (!(sampler & CLK_NORMALIZED_COORDS_TRUE)) {
      position[lane] *= 1.0f / size;
    }
  }
  switch (sampler & ADDRESS_BITS) {
    case CLK_ADDRESS_CLAMP:
      return __kiln_image_filter(image, shape, ADDRESS_BORDER, position);
    case CLK_ADDRESS_REPEAT:
      return __kiln_image_filter(image, shape, ADDRESS_REPEAT, position);
    case CLK_ADDRESS_MIRRORED_REPEAT:
      return __kiln_image_filter(image, shape, ADDRESS_MIRROR, position);
    default:
      return __kiln_image_filter(image, shape, ADDRESS_EDGE, position);
  }
}

HELPER uint4 sample(Image image, Shape shape, Number number, uint sampler, float4 position) {
  if (number == NUMBER_FLOAT && (sampler & CLK_FILTER_LINEAR)) {
    return as_uint4(filter(image, shape, sampler, position));
  }
  int4 index = 0;
  EACH_LANE(lane, shape) {
    index[lane] = lane == axes_of(shape)
                      ? convert_int_sat_rte(position[lane])
                      : nearest_index(position[lane], extent(image, shape, lane), sampler);
  }
  return sample(image, shape, number, sampler, index);
}

HELPER void store(Image image, Shape shape, Number number, int4 position, uint4 colour) {
  bool inside = true;
  EACH_LANE(lane, shape) inside &= (uint)position[lane] < (uint)extent(image, shape, lane);
  if (inside) __kiln_image_store(image, shape, number, position, colour);
}

#define POSITIONS(T)                                          \
  HELPER T##4 position_of(T x) { return (T##4)(x, 0, 0, 0); } \
  HELPER T##4 position_of(T##2 x) { return (T##4)(x, 0, 0); } \
  HELPER T##4 position_of(T##4 x) { return (T##4)(x.xyz, 0); }
POSITIONS(int)
POSITIONS(float)

#define IMAGE __builtin_astype(image, Image)

// A colour of type T travels as the bits of a Wide.
#define EACH_COLOUR(X, ...)                       \
  X(f, float4, float4, NUMBER_FLOAT, __VA_ARGS__) \
  X(h, half4, float4, NUMBER_FLOAT, __VA_ARGS__)  \
  X(i, int4, int4, NUMBER_SIGNED, __VA_ARGS__)    \
  X(ui, uint4, uint4, NUMBER_UNSIGNED, __VA_ARGS__)

#define READ_SAMPLED(suffix, T, Wide, number, Type, shape, Coordinates)                      \
  BUILTIN T read_image##suffix(read_only Type image, sampler_t sampler, Coordinates where) { \
    const uint bits = __builtin_astype(sampler, size_t);                                     \
    return __builtin_convertvector(                                                          \
        as_##Wide(sample(IMAGE, shape, number, bits, position_of(where))), T);               \
  }
#define READ(suffix, T, Wide, number, Type, shape, Coordinates, primitive)                   \
  BUILTIN T read_image##suffix(Type image, Coordinates where) {                              \
    const int4 position = confine(IMAGE, shape, position_of(where));                         \
    return __builtin_convertvector(as_##Wide(primitive(IMAGE, shape, number, position)), T); \
  }
#define WRITE(suffix, T, Wide, number, Type, shape, Coordinates)              \
  BUILTIN void write_image##suffix(Type image, Coordinates where, T colour) { \
    store(IMAGE, shape, number, position_of(where),                           \
          as_uint4(__builtin_convertvector(colour, Wide)));                   \
  }

#define QUERY(Result, name, Type, ...)                                           \
  BUILTIN Result get_image_##name(read_only Type image) { return __VA_ARGS__; }  \
  BUILTIN Result get_image_##name(write_only Type image) { return __VA_ARGS__; } \
  BUILTIN Result get_image_##name(read_write Type image) { return __VA_ARGS__; }
#define FACT(name) (int)__kiln_image_fact(IMAGE, FACT_##name)

#define UNSAMPLED_IMAGE(Type, shape, N)                                \
  EACH_COLOUR(READ, read_only Type, shape, int##N, __kiln_image_fetch) \
  EACH_COLOUR(READ, read_write Type, shape, int##N, __kiln_image_load) \
  EACH_COLOUR(WRITE, write_only Type, shape, int##N)                   \
  EACH_COLOUR(WRITE, read_write Type, shape, int##N)                   \
  QUERY(int, width, Type, FACT(WIDTH))                                 \
  QUERY(int, channel_order, Type, order_of(IMAGE))                     \
  QUERY(int, channel_data_type, Type, FACT(FORMAT) & 0xFFFF)
#define SAMPLED_IMAGE(Type, shape, N)            \
  UNSAMPLED_IMAGE(Type, shape, N)                \
  EACH_COLOUR(READ_SAMPLED, Type, shape, int##N) \
  EACH_COLOUR(READ_SAMPLED, Type, shape, float##N)

UNSAMPLED_IMAGE(image1d_buffer_t, SHAPE_1D_BUFFER, )
SAMPLED_IMAGE(image1d_t, SHAPE_1D, )
SAMPLED_IMAGE(image1d_array_t, SHAPE_1D_ARRAY, 2)
SAMPLED_IMAGE(image2d_t, SHAPE_2D, 2)
SAMPLED_IMAGE(image2d_array_t, SHAPE_2D_ARRAY, 4)
SAMPLED_IMAGE(image3d_t, SHAPE_3D, 4)

QUERY(int, height, image2d_t, FACT(HEIGHT))
QUERY(int, height, image2d_array_t, FACT(HEIGHT))
QUERY(int, height, image3d_t, FACT(HEIGHT))
QUERY(int, depth, image3d_t, FACT(DEPTH))
QUERY(size_t, array_size, image1d_array_t, FACT(DEPTH))
QUERY(size_t, array_size, image2d_array_t, FACT(DEPTH))
QUERY(int2, dim, image2d_t, (int2)(FACT(WIDTH), FACT(HEIGHT)))
QUERY(int2, dim, image2d_array_t, (int2)(FACT(WIDTH), FACT(HEIGHT)))
QUERY(int4, dim, image3d_t, (int4)(FACT(WIDTH), FACT(HEIGHT), FACT(DEPTH), 0))
