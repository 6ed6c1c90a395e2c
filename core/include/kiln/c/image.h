/* Images. kiln/image.hpp and kiln/image_format.hpp have the rules. These functions block, as those
 * of buffers do. Of a size or an origin, only as many numbers are read as the shape has
 * coordinates; an array's layer is the last. */
#ifndef KILN_C_IMAGE_H
#define KILN_C_IMAGE_H

#include <kiln/c/buffer.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum kiln_image_shape {
  KILN_IMAGE_1D,
  KILN_IMAGE_1D_BUFFER,
  KILN_IMAGE_1D_ARRAY,
  KILN_IMAGE_2D,
  KILN_IMAGE_2D_ARRAY,
  KILN_IMAGE_3D
} kiln_image_shape;

/* These two have OpenCL's numbers. */
typedef enum kiln_channel_order {
  KILN_R = 0x10B0,
  KILN_RG = 0x10B2,
  KILN_RGBA = 0x10B5,
  KILN_BGRA = 0x10B6
} kiln_channel_order;

typedef enum kiln_channel_type {
  KILN_CHANNEL_SNORM8 = 0x10D0,
  KILN_CHANNEL_SNORM16,
  KILN_CHANNEL_UNORM8,
  KILN_CHANNEL_UNORM16,
  KILN_CHANNEL_I8 = 0x10D7,
  KILN_CHANNEL_I16,
  KILN_CHANNEL_I32,
  KILN_CHANNEL_U8,
  KILN_CHANNEL_U16,
  KILN_CHANNEL_U32,
  KILN_CHANNEL_F16,
  KILN_CHANNEL_F32
} kiln_channel_type;

typedef struct kiln_image_format {
  kiln_channel_order order;
  kiln_channel_type type;
} kiln_image_format;

/* For a new image, KILN_READ_WRITE allows kernels all that the device has for the format. */
typedef enum kiln_image_access {
  KILN_READ_ONLY = 1,
  KILN_WRITE_ONLY = 2,
  KILN_READ_WRITE = 4
} kiln_image_access;

typedef struct kiln_supported_format {
  kiln_image_format format;
  uint32_t accesses; /* A bit for each `kiln_image_access` that a parameter may have. */
} kiln_supported_format;

typedef struct kiln_image_limits {
  uint64_t max_size[3];
  uint64_t buffer_alignment; /* An image on a buffer starts at a multiple of so many bytes. */
} kiln_image_limits;

typedef struct kiln_image_info {
  kiln_image_shape shape;
  kiln_image_format format;
  kiln_image_access access;
  uint64_t size[3]; /* 1 for each coordinate that the shape lacks. */
  uint32_t texel_bytes;
} kiln_image_info;

/* Null stands for the whole image. */
typedef struct kiln_region {
  uint64_t origin[3];
  uint64_t size[3];
} kiln_region;

/* One addressing mode, one filter, and perhaps KILN_NORMALIZED_COORDINATES, joined by `|`. */
typedef uint32_t kiln_sampler;
enum {
  KILN_NORMALIZED_COORDINATES = 1,
  KILN_ADDRESS_NONE = 0,
  KILN_ADDRESS_CLAMP_TO_EDGE = 2,
  KILN_ADDRESS_CLAMP = 4,
  KILN_ADDRESS_REPEAT = 6,
  KILN_ADDRESS_MIRRORED_REPEAT = 8,
  KILN_FILTER_NEAREST = 0x10,
  KILN_FILTER_LINEAR = 0x20
};

typedef struct kiln_image_shape_info {
  const char* name;     /* "image2d_t" */
  uint32_t coordinates; /* With the layer. */
  int is_array;
} kiln_image_shape_info;

typedef struct kiln_image_format_info {
  const char* order_name; /* "rgba" */
  const char* type_name;  /* "unorm8" */
  kiln_type scalar;       /* What memory holds for one channel. */
  uint32_t channels;
  int normalized;
  int is_integer; /* Whether kernels use `read_imagei` or `read_imageui` on it. */
} kiln_image_format_info;

typedef struct kiln_image_type {
  kiln_image_shape shape;
  kiln_image_access access;
} kiln_image_type;

KILN_API kiln_status kiln_image_shape_get_info(kiln_image_shape shape, kiln_image_shape_info* info);
KILN_API kiln_status kiln_image_format_get_info(kiln_image_format format,
                                                kiln_image_format_info* info);
/* Reads a parameter's type, such as "read_only image2d_t". Any other is KILN_NOT_FOUND. */
KILN_API kiln_status kiln_image_type_parse(const char* type_name, kiln_image_type* type);

/* A device without images has no formats. */
KILN_API kiln_status kiln_device_image_format_count(const kiln_device* device,
                                                    kiln_image_shape shape, size_t* count);
KILN_API kiln_status kiln_device_image_format(const kiln_device* device, kiln_image_shape shape,
                                              size_t index, kiln_supported_format* format);
KILN_API kiln_status kiln_device_image_limits(const kiln_device* device, kiln_image_shape shape,
                                              kiln_image_limits* limits);

/* The texels start undefined. A format that the device lacks is KILN_UNSUPPORTED, and the message
 * lists those that it has. */
KILN_API kiln_status kiln_image_create(const kiln_device* device, kiln_image_shape shape,
                                       kiln_image_format format, const uint64_t* size,
                                       kiln_image_access access, kiln_image** image);
/* A KILN_IMAGE_1D_BUFFER on the buffer's memory. */
KILN_API kiln_status kiln_image_create_on_buffer(const kiln_buffer* buffer,
                                                 kiln_image_format format, kiln_image_access access,
                                                 kiln_image** image);
KILN_API kiln_status kiln_image_get_info(const kiln_image* image, kiln_image_info* info);
KILN_API kiln_status kiln_image_device(const kiln_image* image, kiln_device** device);
/* Of the region's texels with no gaps. */
KILN_API kiln_status kiln_image_size_bytes(const kiln_image* image, const kiln_region* region,
                                           size_t* bytes);
/* `bytes` is the size of the host's memory: exactly the region's, unless `host` places it. */
KILN_API kiln_status kiln_image_write(const kiln_image* image, const kiln_region* region,
                                      const void* from, size_t bytes, const kiln_placement* host);
KILN_API kiln_status kiln_image_read(const kiln_image* image, const kiln_region* region, void* to,
                                     size_t bytes, const kiln_placement* host);
/* Red, green, blue and alpha, as a kernel would write them. */
KILN_API kiln_status kiln_image_fill(const kiln_image* image, const kiln_region* region,
                                     const double color[4]);
/* The other side of these three may belong to any device. A null `to_origin` is all zeros. In a
 * buffer, the region's texels lie at the start, with no gaps. */
KILN_API kiln_status kiln_image_copy(const kiln_image* from, const kiln_region* region,
                                     const kiln_image* to, const uint64_t* to_origin);
KILN_API kiln_status kiln_image_copy_to_buffer(const kiln_image* image, const kiln_region* region,
                                               const kiln_buffer* to);
KILN_API kiln_status kiln_image_copy_from_buffer(const kiln_image* image, const kiln_region* region,
                                                 const kiln_buffer* from);
KILN_API void kiln_image_release(kiln_image* image);

#ifdef __cplusplus
}
#endif

#endif
