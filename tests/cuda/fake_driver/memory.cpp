// The device, its memory, arrays and copies.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>

#include "fake_driver.hpp"

namespace fake = kiln::test::fake;

namespace {

constexpr std::size_t texture_alignment = 512;
int image_objects = 0;
std::map<const void*, const void*, std::greater<>> allocations;  // Each start, and its end.
fake::HostCopies copies;

bool is_allocated(const void* address) {
  const auto below = allocations.lower_bound(address);
  return below != allocations.end() && address < below->second;
}

void* pointer(CUdeviceptr address) { return reinterpret_cast<void*>(address); }
fake::Array& array_of(CUarray array) { return *reinterpret_cast<fake::Array*>(array); }

template <class Place, class Value>
CUresult give(Place* place, Value value) {
  *place = static_cast<Place>(value);
  return CUDA_SUCCESS;
}

template <class T>
CUresult set(CUdeviceptr to, T value, std::size_t count) {
  if (to % sizeof value != 0) return CUDA_ERROR_INVALID_VALUE;
  std::fill_n(static_cast<T*>(pointer(to)), count, value);
  return CUDA_SUCCESS;
}

CUresult copy_bytes(void* to, const void* from, std::size_t bytes) {
  std::memcpy(to, from, bytes);
  return CUDA_SUCCESS;
}

std::size_t bytes_of(CUarray_format format) {
  if (format == CU_AD_FORMAT_HALF) return 2;
  return format == CU_AD_FORMAT_FLOAT ? 4 : 1 << ((format < 8 ? format - 1 : format) & 3);
}

/// One side of a `CUDA_MEMCPY3D`.
struct Box {
  std::size_t x, y, z;
  CUmemorytype type;
  const void* host;
  CUdeviceptr device;
  CUarray array;
  std::size_t pitch, height;
  std::byte* base = nullptr;

  bool resolve(const CUDA_MEMCPY3D& copy) {
    if (type == CU_MEMORYTYPE_ARRAY) {
      auto& [shape, texel, bytes] = array_of(array);
      base = bytes.data();
      pitch = shape.Width * texel;
      height = std::max<std::size_t>(shape.Height, 1);
      if (x % texel != 0 || copy.WidthInBytes % texel != 0) return false;
      if (z + copy.Depth > std::max<std::size_t>(shape.Depth, 1)) return false;
    } else {
      base = static_cast<std::byte*>(type == CU_MEMORYTYPE_HOST ? const_cast<void*>(host)
                                                                : pointer(device));
      if (pitch == 0 && copy.Height * copy.Depth == 1) return true;
    }
    return pitch <= INT32_MAX && x + copy.WidthInBytes <= pitch && y + copy.Height <= height;
  }

  [[nodiscard]] std::byte* row(std::size_t j, std::size_t k) const {
    return base + ((z + k) * height + y + j) * pitch + x;
  }
};

}  // namespace

int fake::live_image_objects() { return image_objects; }
fake::HostCopies& fake::host_copies() { return copies; }

CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
// NVRTC asks any driver that is loaded for its cache.
CUresult cuGetExportTable(const void**, const CUuuid*) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuDriverGetVersion(int* version) { return give(version, CUDA_VERSION); }
CUresult cuGetErrorName(CUresult, const char** name) { return give(name, nullptr); }
CUresult cuGetErrorString(CUresult, const char** text) { return give(text, nullptr); }
CUresult cuDeviceGetCount(int* count) { return give(count, 1); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return give(device, ordinal); }
CUresult cuDeviceGetName(char* name, int, CUdevice) { return copy_bytes(name, "Fake", 5); }
CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice) { return give(uuid, CUuuid{}); }
CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice) { return give(bytes, 1 << 30); }

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) {
  switch (which) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return give(value, 9);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
    case CU_DEVICE_ATTRIBUTE_INTEGRATED:
      return give(value, 0);
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
      return give(value, 32);
    case CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT:
      return give(value, texture_alignment);
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
      return give(value, 1024);
    // As on a GPU, a plain 2D image may be wider than the other shapes.
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH:
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH:
      return give(value, 131072);
    default:
      return give(value, 16384);
  }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) {
  return give(context, reinterpret_cast<CUcontext>(&image_objects));
}
CUresult cuDevicePrimaryCtxRelease(CUdevice) { return CUDA_SUCCESS; }
CUresult cuCtxGetCurrent(CUcontext* context) { return give(context, nullptr); }
CUresult cuCtxPushCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuCtxPopCurrent(CUcontext*) { return CUDA_SUCCESS; }
CUresult cuCtxGetDevice(CUdevice* device) { return give(device, 0); }

CUresult cuMemHostAlloc(void** memory, std::size_t bytes, unsigned) {
  if (::posix_memalign(memory, texture_alignment, bytes) != 0) return CUDA_ERROR_OUT_OF_MEMORY;
  allocations.emplace(*memory, static_cast<std::byte*>(*memory) + bytes);
  return CUDA_SUCCESS;
}
CUresult cuMemFreeHost(void* memory) {
  allocations.erase(memory);
  std::free(memory);
  return CUDA_SUCCESS;
}
CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  void* memory = nullptr;
  const CUresult status = cuMemHostAlloc(&memory, bytes, 0);
  *address = reinterpret_cast<CUdeviceptr>(memory);
  return status;
}
CUresult cuMemFree(CUdeviceptr address) { return cuMemFreeHost(pointer(address)); }
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* which, void** values,
                                CUdeviceptr address) {
  const bool known = is_allocated(pointer(address));
  const auto [first, last] =
      known ? *allocations.lower_bound(pointer(address)) : decltype(allocations)::value_type{};
  const auto start = reinterpret_cast<CUdeviceptr>(first);
  for (unsigned i = 0; i < count; ++i) {
    switch (which[i]) {
      case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        give(static_cast<unsigned*>(values[i]), known ? unsigned{CU_MEMORYTYPE_HOST} : 0);
        break;
      case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        give(static_cast<int*>(values[i]), 0);
        break;
      case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        give(static_cast<CUdeviceptr*>(values[i]), start);
        break;
      case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        give(static_cast<std::size_t*>(values[i]), reinterpret_cast<CUdeviceptr>(last) - start);
        break;
      default:
        return CUDA_ERROR_NOT_SUPPORTED;
    }
  }
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes, CUstream stream) {
  fake::note_call("work", stream);
  ++(is_allocated(from) ? copies.pinned : copies.ordinary);
  return copy_bytes(pointer(to), from, bytes);
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  fake::note_call("work", stream);
  ++(is_allocated(to) ? copies.pinned : copies.ordinary);
  return copy_bytes(to, pointer(from), bytes);
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  fake::note_call("work", stream);
  return copy_bytes(pointer(to), pointer(from), bytes);
}
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, std::size_t count, CUstream stream) {
  fake::note_call("work", stream);
  return set(to, value, count);
}
CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, std::size_t count,
                          CUstream stream) {
  fake::note_call("work", stream);
  return set(to, value, count);
}
CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, std::size_t count, CUstream stream) {
  fake::note_call("work", stream);
  return set(to, value, count);
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* copy, CUstream) {
  const CUDA_MEMCPY3D& c = *copy;
  Box from{c.srcXInBytes, c.srcY,     c.srcZ,     c.srcMemoryType, c.srcHost,
           c.srcDevice,   c.srcArray, c.srcPitch, c.srcHeight};
  Box to{c.dstXInBytes, c.dstY,     c.dstZ,     c.dstMemoryType, c.dstHost,
         c.dstDevice,   c.dstArray, c.dstPitch, c.dstHeight};
  if (!from.resolve(c) || !to.resolve(c)) return CUDA_ERROR_INVALID_VALUE;
  for (std::size_t k = 0; k < c.Depth; ++k) {
    for (std::size_t j = 0; j < c.Height; ++j)
      copy_bytes(to.row(j, k), from.row(j, k), c.WidthInBytes);
  }
  return CUDA_SUCCESS;
}

CUresult cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* wanted) {
  const auto [width, height, depth, format, channels, flags] = *wanted;
  const bool layered = (flags & CUDA_ARRAY3D_LAYERED) != 0;
  if (layered ? depth == 0 : height == 0 && depth != 0) return CUDA_ERROR_INVALID_VALUE;
  const std::size_t texel = bytes_of(format) * channels;
  const std::size_t rows = std::max<std::size_t>(height, 1) * std::max<std::size_t>(depth, 1);
  ++image_objects;
  return give(array, reinterpret_cast<CUarray>(new fake::Array{
                         *wanted, texel, std::vector<std::byte>(texel * width * rows)}));
}
CUresult cuArrayDestroy(CUarray array) {
  --image_objects;
  delete &array_of(array);
  return CUDA_SUCCESS;
}

CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource,
                           const CUDA_TEXTURE_DESC* sampling, const CUDA_RESOURCE_VIEW_DESC*) {
  const bool filters_integers = sampling->filterMode == CU_TR_FILTER_MODE_LINEAR &&
                                (sampling->flags & CU_TRSF_READ_AS_INTEGER) != 0;
  const bool misaligned = resource->resType == CU_RESOURCE_TYPE_LINEAR &&
                          resource->res.linear.devPtr % texture_alignment != 0;
  if (filters_integers || misaligned) return CUDA_ERROR_INVALID_VALUE;
  ++image_objects;
  return give(texture, reinterpret_cast<CUtexObject>(new fake::Texture{*resource, *sampling}));
}
CUresult cuTexObjectDestroy(CUtexObject texture) {
  --image_objects;
  delete reinterpret_cast<fake::Texture*>(texture);
  return CUDA_SUCCESS;
}

CUresult cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  if (resource->resType != CU_RESOURCE_TYPE_ARRAY ||
      (array_of(resource->res.array.hArray).descriptor.Flags & CUDA_ARRAY3D_SURFACE_LDST) == 0) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  ++image_objects;
  return give(surface, reinterpret_cast<CUsurfObject>(resource->res.array.hArray));
}
CUresult cuSurfObjectDestroy(CUsurfObject) {
  --image_objects;
  return CUDA_SUCCESS;
}
