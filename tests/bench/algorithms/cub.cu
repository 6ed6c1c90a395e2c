// CUB's side of `kiln-bench algorithms`. Each function returns a cudaError_t, and as in CUB only
// sets `bytes` if `scratch` is null.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#define CUB_CALL(name)                                                                          \
  extern "C" int name(void* scratch, size_t& bytes, const unsigned* keys, const unsigned* values, \
                      unsigned* new_keys, unsigned* new_values, int n, cudaStream_t stream)

extern "C" int use_device(int index) { return cudaSetDevice(index); }

CUB_CALL(reduce) { return cub::DeviceReduce::Sum(scratch, bytes, keys, new_keys, n, stream); }

CUB_CALL(scan) { return cub::DeviceScan::ExclusiveSum(scratch, bytes, keys, new_keys, n, stream); }

CUB_CALL(sort_keys) {
  return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, new_keys, n, 0, 32, stream);
}

CUB_CALL(sort_pairs) {
  return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, new_keys, values, new_values, n, 0,
                                         32, stream);
}
