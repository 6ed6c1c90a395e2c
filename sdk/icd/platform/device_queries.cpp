#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "frame/entry.hpp"
#include "frame/info.hpp"
#include "platform/platform.hpp"

// Each `answer_` function takes the queries of one subject, and returns false for any other.
namespace kiln::icd {
namespace {

/// A query whose answer is a number of so many bytes.
struct NumberRow {
  cl_device_info name;
  std::size_t bytes;
  std::uint64_t value;
};

template <class T>
constexpr NumberRow number(cl_device_info name, std::uint64_t value) {
  return {name, sizeof(T), value};
}

bool answer_from(std::initializer_list<NumberRow> rows, cl_device_info name, const Answer& answer) {
  const auto* const row = std::ranges::find(rows, name, &NumberRow::name);
  if (row == rows.end()) return false;
  row->bytes == sizeof(cl_uint) ? answer.value<cl_uint>(row->value)
                                : answer.value<cl_ulong>(row->value);
  return true;
}

constexpr cl_device_atomic_capabilities atomic_abilities =
    CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
    CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
    CL_DEVICE_ATOMIC_SCOPE_DEVICE;

bool answer_as_every_device(const Device&, cl_device_info name, const Answer& answer) {
  return answer_from(
      {
          number<cl_version>(CL_DEVICE_NUMERIC_VERSION, CL_MAKE_VERSION(3, 0, 0)),
          number<cl_bool>(CL_DEVICE_AVAILABLE, CL_TRUE),
          number<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE, CL_TRUE),
          number<cl_bool>(CL_DEVICE_LINKER_AVAILABLE, CL_TRUE),
          number<cl_bool>(CL_DEVICE_ENDIAN_LITTLE, CL_TRUE),
          number<cl_uint>(CL_DEVICE_ADDRESS_BITS, 64),
          number<cl_uint>(CL_DEVICE_REFERENCE_COUNT, 1),
          number<cl_uint>(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 3),
          number<cl_uint>(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, sizeof(cl_long16)),
          // Even on a CPU, a buffer is apart from the memory that it maps.
          number<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY, CL_FALSE),
          // What CUDA leaves, however the arguments are aligned.
          number<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE, 3968),
          number<cl_uint>(CL_DEVICE_MAX_CONSTANT_ARGS, 128),
          number<std::size_t>(CL_DEVICE_PRINTF_BUFFER_SIZE, 1 << 20),
          number<cl_bool>(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, CL_TRUE),
          number<cl_bitfield>(CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_KERNEL),
          number<cl_bitfield>(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES,
                              CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE),
          number<cl_bitfield>(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, atomic_abilities),
          number<cl_bitfield>(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES,
                              atomic_abilities | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM),
          number<cl_uint>(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, 0),
          number<cl_uint>(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, 0),
          number<cl_uint>(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, 0),
          number<cl_bool>(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, CL_TRUE),
          number<cl_bool>(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, CL_TRUE),
          number<cl_bitfield>(CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR,
                              CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR |
                                  CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR),
          // Work-items are the lanes, on a CPU too.
          number<cl_uint>(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, 1),
          number<cl_uint>(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, 1),
          number<cl_uint>(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, 1),
          number<cl_uint>(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, 1),
          number<cl_uint>(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, 1),
          number<cl_uint>(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, 1),
          number<cl_uint>(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, 1),
          number<cl_uint>(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, 1),
          number<cl_uint>(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, 1),
          number<cl_uint>(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, 1),
          // What is absent.
          number<cl_bool>(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, CL_FALSE),
          number<cl_bitfield>(CL_DEVICE_SVM_CAPABILITIES, 0),
          number<cl_bool>(CL_DEVICE_PIPE_SUPPORT, CL_FALSE),
          number<cl_uint>(CL_DEVICE_MAX_PIPE_ARGS, 0),
          number<cl_uint>(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, 0),
          number<cl_uint>(CL_DEVICE_PIPE_MAX_PACKET_SIZE, 0),
          number<cl_bitfield>(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, 0),
          number<cl_bitfield>(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, 0),
          number<cl_uint>(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, 0),
          number<cl_uint>(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, 0),
          number<cl_uint>(CL_DEVICE_MAX_ON_DEVICE_QUEUES, 0),
          number<cl_uint>(CL_DEVICE_MAX_ON_DEVICE_EVENTS, 0),
          number<std::uintptr_t>(CL_DEVICE_PARENT_DEVICE, 0),
          number<cl_uint>(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, 0),
          number<cl_device_partition_property>(CL_DEVICE_PARTITION_PROPERTIES, 0),
          number<cl_bitfield>(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, 0),
          number<cl_uint>(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, 0),
          number<cl_uint>(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, 0),
      },
      name, answer);
}

bool answer_without_opening(const Device& device, cl_device_info name, const Answer& answer) {
  const DeviceInfo& info = device.info();
  const std::uint32_t width = info.sub_group_size;
  constexpr cl_device_fp_config doubles = CL_FP_FMA | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO |
                                          CL_FP_ROUND_TO_INF | CL_FP_INF_NAN | CL_FP_DENORM;
  return answer_from(
      {
          number<cl_device_type>(CL_DEVICE_TYPE, device.type()),
          number<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS, std::max(info.compute_units, 1U)),
          number<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE, info.max_group_size),
          number<std::size_t>(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, std::max(width, 1U)),
          number<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS,
                          width != 0 ? info.max_group_size / width : 0),
          // Vulkan does not promise it.
          number<cl_bool>(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, device.is_cuda()),
          number<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE, info.memory),
          number<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE, info.max_allocation),
          // Constant arguments and a program's variables lie in global memory.
          number<cl_ulong>(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, info.max_allocation),
          number<std::size_t>(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, 1 << 20),
          number<std::size_t>(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, 1 << 20),
          number<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE, info.local_memory),
          number<cl_uint>(CL_DEVICE_LOCAL_MEM_TYPE, info.is_gpu() ? CL_LOCAL : CL_GLOBAL),
          number<cl_device_fp_config>(CL_DEVICE_DOUBLE_FP_CONFIG, info.fp64 ? doubles : 0),
          number<cl_uint>(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, info.fp64 ? 1 : 0),
          number<cl_uint>(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, info.fp64 ? 1 : 0),
      },
      name, answer);
}

bool answer_from_facts(const Device& device, cl_device_info name, const Answer& answer) {
  const auto fact = [&](DeviceFact which) { return device.native().fact(which).value_or(0); };
  const bool halves = device.native().fp16();
  constexpr cl_device_fp_config usual = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_FMA;
  const cl_device_fp_config floats = usual |
                                     (fact(DeviceFact::float_denormals) != 0 ? CL_FP_DENORM : 0) |
                                     (device.info().fp64 ? CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT : 0);
  return answer_from(
      {
          number<cl_uint>(CL_DEVICE_VENDOR_ID, fact(DeviceFact::vendor_id)),
          number<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY, fact(DeviceFact::clock_megahertz)),
          number<cl_uint>(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE,
                          fact(DeviceFact::cache_bytes) != 0 ? CL_READ_WRITE_CACHE : CL_NONE),
          number<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, fact(DeviceFact::cache_bytes)),
          number<cl_uint>(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, fact(DeviceFact::cache_line_bytes)),
          number<cl_bool>(CL_DEVICE_ERROR_CORRECTION_SUPPORT, fact(DeviceFact::error_correction)),
          number<std::size_t>(CL_DEVICE_PROFILING_TIMER_RESOLUTION,
                              std::max<std::uint64_t>(fact(DeviceFact::timer_nanoseconds), 1)),
          number<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN, device.alignment() * 8),
          number<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG, floats),
          number<cl_device_fp_config>(CL_DEVICE_HALF_FP_CONFIG, halves ? usual : 0),
          number<cl_uint>(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, halves ? 2 : 0),
          number<cl_uint>(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, halves ? 2 : 0),
      },
      name, answer);
}

bool answer_of_images(const Device& device, cl_device_info name, const Answer& answer) {
  using enum ImageShape;
  const bool images = device.has_images();
  const auto most = [&](ImageShape shape, std::size_t axis) {
    return device.largest_image(shape).at(axis);
  };
  return answer_from(
      {
          number<cl_bool>(CL_DEVICE_IMAGE_SUPPORT, images),
          number<std::size_t>(CL_DEVICE_IMAGE2D_MAX_WIDTH, most(image2d, 0)),
          number<std::size_t>(CL_DEVICE_IMAGE2D_MAX_HEIGHT, most(image2d, 1)),
          number<std::size_t>(CL_DEVICE_IMAGE3D_MAX_WIDTH, most(image3d, 0)),
          number<std::size_t>(CL_DEVICE_IMAGE3D_MAX_HEIGHT, most(image3d, 1)),
          number<std::size_t>(CL_DEVICE_IMAGE3D_MAX_DEPTH, most(image3d, 2)),
          number<std::size_t>(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, most(image1d_buffer, 0)),
          number<std::size_t>(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, most(image2d_array, 2)),
          number<cl_uint>(CL_DEVICE_MAX_READ_IMAGE_ARGS, images ? 128 : 0),
          number<cl_uint>(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, images ? 64 : 0),
          number<cl_uint>(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS,
                          device.has_read_write_images() ? 64 : 0),
          number<cl_uint>(CL_DEVICE_MAX_SAMPLERS, images ? 32 : 0),
      },
      name, answer);
}

bool answer_of_place(const Device& device, cl_device_info name, const Answer& answer) {
  const std::optional<std::uint64_t> address = device.native().fact(DeviceFact::pci_address);
  if (name != CL_DEVICE_PCI_BUS_INFO_KHR || !address) return false;
  const auto bits = [&](int first, int count) -> cl_uint {
    return *address >> first & ((std::uint64_t{1} << count) - 1);
  };
  answer.value<cl_device_pci_bus_info_khr>({bits(16, 32), bits(8, 8), bits(3, 5), bits(0, 3)});
  return true;
}

bool answer_as_nvidia(const Device& device, cl_device_info name, const Answer& answer) {
  if (!device.is_cuda()) {
    // Some programs ask any NVIDIA GPU, overlook the refusal, and write PTX unless they read 0.
    if (name == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV ||
        name == CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV) {
      answer.value<cl_uint>(0);
    }
    return false;
  }
  // NVIDIA's own headers have these.
  constexpr cl_device_info copy_engines = 0x4007;
  constexpr cl_device_info pci_bus = 0x4008;
  constexpr cl_device_info pci_slot = 0x4009;
  constexpr cl_device_info pci_domain = 0x400A;
  const DeviceInfo& info = device.info();
  const auto fact = [&](DeviceFact which) { return device.native().fact(which).value_or(0); };
  const std::uint64_t capability = std::stoul(info.target.substr(std::size("sm_") - 1));
  const std::uint64_t address = fact(DeviceFact::pci_address);
  return answer_from(
      {
          number<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, capability / 10),
          number<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, capability % 10),
          number<cl_uint>(CL_DEVICE_REGISTERS_PER_BLOCK_NV, fact(DeviceFact::group_registers)),
          number<cl_uint>(CL_DEVICE_WARP_SIZE_NV, info.sub_group_size),
          number<cl_bool>(CL_DEVICE_GPU_OVERLAP_NV, fact(DeviceFact::copy_engines) != 0),
          number<cl_bool>(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, fact(DeviceFact::kernel_time_limit)),
          number<cl_bool>(CL_DEVICE_INTEGRATED_MEMORY_NV, info.type == DeviceType::integrated_gpu),
          number<cl_uint>(copy_engines, fact(DeviceFact::copy_engines)),
          number<cl_uint>(pci_domain, address >> 16),
          number<cl_uint>(pci_bus, address >> 8 & 0xFF),
          number<cl_uint>(pci_slot, address & 0xFF),
      },
      name, answer);
}

std::string_view vendor_name(std::uint64_t id) {
  // As the vendors' own drivers spell them, since programs choose their tuning by these.
  constexpr auto vendors = std::to_array<std::pair<std::uint64_t, std::string_view>>({
      {0x1002, "Advanced Micro Devices, Inc."},
      {0x1010, "Imagination Technologies"},
      {0x106B, "Apple"},
      {0x10DE, "NVIDIA Corporation"},
      {0x13B5, "ARM"},
      {0x14E4, "Broadcom"},
      {0x5143, "QUALCOMM"},
      {0x8086, "Intel(R) Corporation"},
      {0x10005, "Mesa"},
  });
  for (const auto& [known, name] : vendors) {
    if (known == id) return name;
  }
  return "Unknown";
}

using Uuid = std::array<cl_uchar, CL_UUID_SIZE_KHR>;

Uuid device_uuid(const DeviceInfo& info) {
  std::string digits = info.uuid;
  std::erase(digits, '-');
  digits.resize(2 * sizeof(Uuid), '0');
  Uuid uuid{};
  for (std::size_t at = 0; at < uuid.size(); ++at) {
    std::from_chars(&digits[2 * at], &digits[2 * at] + 2, uuid[at], 16);
  }
  return uuid;
}

/// Equal where the versions of Kiln and of the driver under it are.
Uuid driver_uuid(const DeviceInfo& info) {
  const std::hash<std::string_view> hash;
  return std::bit_cast<Uuid>(std::array<std::uint64_t, 2>{hash(version()), hash(info.driver)});
}

void get_device_info(cl_device_id handle, cl_device_info name, std::size_t room, void* to,
                     std::size_t* size) {
  const Device& device = Device::from(handle);
  const DeviceInfo& info = device.info();
  const Answer answer{room, to, size};
  switch (name) {
    case CL_DEVICE_PLATFORM:
      return answer.value<cl_platform_id>(Platform::get().handle());
    case CL_DEVICE_NAME:
      return answer.text(info.name);
    case CL_DEVICE_VENDOR:
      return answer.text(vendor_name(device.native().fact(DeviceFact::vendor_id).value_or(0)));
    case CL_DRIVER_VERSION:
      return answer.text(fmt::format("{} on {} ({})", version(), info.backend, info.driver));
    case CL_DEVICE_PROFILE:
      return answer.text("FULL_PROFILE");
    case CL_DEVICE_VERSION:
      return answer.text(version_text());
    case CL_DEVICE_OPENCL_C_VERSION:  // The highest of those before 3.0 that is there in full.
      return answer.text("OpenCL C 1.2 Kiln");
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
      return answer.list(Names{versioned("OpenCL C", CL_MAKE_VERSION(1, 0, 0)),
                               versioned("OpenCL C", CL_MAKE_VERSION(1, 1, 0)),
                               versioned("OpenCL C", CL_MAKE_VERSION(1, 2, 0)),
                               versioned("OpenCL C", CL_MAKE_VERSION(3, 0, 0))});
    case CL_DEVICE_OPENCL_C_FEATURES:
      return answer.list(device.features());
    case CL_DEVICE_EXTENSIONS:
      return answer.text(joined(device.extensions()));
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
      return answer.list(device.extensions());
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:  // None, in the required form.
      return answer.text("v0000-01-01-00");
    case CL_DEVICE_BUILT_IN_KERNELS:
    case CL_DEVICE_IL_VERSION:
      return answer.text("");
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
    case CL_DEVICE_ILS_WITH_VERSION:
    case CL_DEVICE_PARTITION_TYPE:
      return answer.bytes(nullptr, 0);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return answer.list(
          std::vector<std::size_t>(info.max_group_extent.begin(), info.max_group_extent.end()));
    case CL_DEVICE_UUID_KHR:
      return answer.list(device_uuid(info));
    case CL_DRIVER_UUID_KHR:
      return answer.list(driver_uuid(info));
    case CL_DEVICE_LUID_VALID_KHR:
    case CL_DEVICE_NODE_MASK_KHR:
      return answer.value<cl_uint>(0);
    case CL_DEVICE_LUID_KHR:
      return answer.list(std::array<cl_uchar, CL_LUID_SIZE_KHR>{});
    default:
      for (const auto subject : {answer_as_every_device, answer_without_opening, answer_from_facts,
                                 answer_of_images, answer_of_place, answer_as_nvidia}) {
        if (subject(device, name, answer)) return;
      }
      refuse_query(name);
  }
}

/// Devices are not counted.
void check_device(cl_device_id device) { Device::from(device); }

}  // namespace

void add_device_entries(cl_icd_dispatch& table) {
  KILN_ICD_ENTRY(table, clGetDeviceInfo, get_device_info);
  KILN_ICD_ENTRY(table, clRetainDevice, check_device);
  KILN_ICD_ENTRY(table, clReleaseDevice, check_device);
  KILN_ICD_ENTRY(table, clRetainDeviceEXT, check_device);
  KILN_ICD_ENTRY(table, clReleaseDeviceEXT, check_device);
}

}  // namespace kiln::icd
