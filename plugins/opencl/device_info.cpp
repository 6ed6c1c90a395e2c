#include "device_info.hpp"

#include <CL/cl_ext.h>

#include <kiln/plugin/uuid.hpp>

#include "driver_faults/workarounds.hpp"

namespace kiln::opencl {
namespace {

template <class T>
T device_value(cl_device_id device, cl_device_info what) {
  return query<T>(api.clGetDeviceInfo, device, what);
}

DeviceType type_of_device(cl_device_id device) {
  const auto type = device_value<cl_device_type>(device, CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return DeviceType::cpu;
  if ((type & CL_DEVICE_TYPE_GPU) == 0) return DeviceType::other;
  const bool shares_memory = device_value<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  return shares_memory ? DeviceType::integrated_gpu : DeviceType::discrete_gpu;
}

PhysicalDevice describe_device(cl_platform_id platform, cl_device_id id) {
  const auto text = [&](cl_device_info what) { return query_text(api.clGetDeviceInfo, id, what); };
  const std::string platform_name = query_text(api.clGetPlatformInfo, platform, CL_PLATFORM_NAME);
  PhysicalDevice physical{platform,
                          id,
                          {},
                          backend::split(text(CL_DEVICE_EXTENSIONS), ' '),
                          platform_name.starts_with("NVIDIA")};
  const auto has = [&](const char* name) {
    return std::ranges::count(physical.extensions, name) > 0;
  };

  DeviceInfo& info = physical.info;
  info.name = text(CL_DEVICE_NAME);
  info.driver = platform_name + " " + text(CL_DRIVER_VERSION);
  info.target = platform_name + "/" + info.name;
  info.languages = {std::string(language::opencl_c)};
  if (has("cl_khr_device_uuid")) {
    const auto uuid = device_value<std::array<cl_uchar, CL_UUID_SIZE_KHR>>(id, CL_DEVICE_UUID_KHR);
    info.uuid = plugin::uuid_text(uuid.data());
  }
  info.type = type_of_device(id);
  info.compute_units = device_value<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS);
  info.sub_group_size = physical.nvidia ? 32 : 0;  // There the prelude supplies sub-groups.
  info.max_group_size = device_value<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const auto extents =
      query_list<std::size_t>(api.clGetDeviceInfo, id, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  std::copy_n(extents.begin(), std::min<std::size_t>(extents.size(), 3),
              info.max_group_extent.begin());
  info.view_alignment = device_value<cl_uint>(id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;  // In bits.
  info.fp64 = has("cl_khr_fp64");
  info.int64_atomics = has("cl_khr_int64_base_atomics");
  info.memory = device_value<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_allocation = device_value<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.local_memory = device_value<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE);
  return physical;
}

std::vector<cl_platform_id> find_platforms() {
  cl_uint count = 0;
  const cl_int status = workaround::count_platforms(count);
  if (status != CL_PLATFORM_NOT_FOUND_KHR) check(status, "clGetPlatformIDs");
  if (count == 0) {
    throw Error(
        ErrorCode::unavailable,
        "no OpenCL driver is installed; install your GPU's, or pocl-opencl-icd for the CPU");
  }
  std::vector<cl_platform_id> platforms(count);
  check(api.clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");
  return platforms;
}

void add_devices(cl_platform_id platform, std::vector<PhysicalDevice>& devices) {
  cl_uint count = 0;
  const cl_int status = api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (status == CL_DEVICE_NOT_FOUND) return;
  check(status, "clGetDeviceIDs");
  std::vector<cl_device_id> ids(count);
  check(api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr),
        "clGetDeviceIDs");
  for (cl_device_id id : ids) {
    // A driver that is registered twice is listed twice.
    const bool listed = std::ranges::count(devices, id, &PhysicalDevice::id) > 0;
    if (!listed && device_value<cl_bool>(id, CL_DEVICE_AVAILABLE) != 0) {
      devices.push_back(describe_device(platform, id));
    }
  }
}

}  // namespace

std::vector<PhysicalDevice> find_devices() {
  std::vector<PhysicalDevice> devices;
  for (cl_platform_id platform : find_platforms()) {
    try {
      add_devices(platform, devices);
    } catch (const Error& error) {
      plugin::log_warning(std::string("an OpenCL platform is passed over: ") + error.what());
    }
  }
  if (devices.empty()) {
    throw Error(ErrorCode::unavailable, "the installed OpenCL drivers found no device");
  }
  return devices;
}

}  // namespace kiln::opencl
