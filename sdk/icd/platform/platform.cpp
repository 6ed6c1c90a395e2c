#include "platform/platform.hpp"

#include <kiln/backend/convert.hpp>
#include <kiln/backend/setting.hpp>

#include "frame/entry.hpp"
#include "frame/info.hpp"
#include "platform/names.hpp"

namespace kiln::icd {
namespace {

/// What the platform offers, and if that is nothing, why.
struct Offer {
  std::vector<Device*> devices;
  std::string reason;
  /// Those that were opened to learn what a selector names. Opening a GPU again would be slow.
  std::vector<kiln::Device> opened;
};

bool is_offered_backend(std::string_view name) { return name != "opencl"; }

/// Each device once, through its best backend. `kind` is empty, `gpu` or `cpu`.
std::vector<DeviceInfo> distinct_devices(std::string_view kind) {
  const DeviceList list = list_devices_of([&](std::string_view backend) {
    return is_offered_backend(backend) && !(kind == "cpu" && backend == "cuda");
  });
  std::vector<DeviceInfo> chosen;
  std::string reasons;
  for (const DeviceInfo& info : list.devices) {
    const auto is_same = [&](const DeviceInfo& other) {
      return !info.uuid.empty() && other.uuid == info.uuid;
    };
    if (!info.accepts(language::opencl_c)) {
      reasons += fmt::format("\n  {} ({}) cannot run OpenCL C", info.selector, info.name);
    } else if (kind == "gpu" ? !info.is_gpu() : kind == "cpu" && info.type != DeviceType::cpu) {
      reasons += fmt::format("\n  {} ({}) is no {}", info.selector, info.name, kind);
    } else if (std::ranges::none_of(chosen, is_same)) {
      chosen.push_back(info);
    }
  }
  if (!chosen.empty()) return chosen;
  for (const auto& [backend, reason] : list.unavailable) {
    reasons += fmt::format("\n  {}: {}", backend, reason);
  }
  throw Error(ErrorCode::unavailable, "no device was found" + reasons);
}

DeviceInfo selected_device(std::string_view selector, Offer& offer) {
  if (selector == "gpu" || selector == "cpu") return distinct_devices(selector).front();
  if (!is_offered_backend(selector.substr(0, selector.find(':')))) {
    throw Error(ErrorCode::unavailable,
                fmt::format("'{}' is on another OpenCL platform; choose cuda or spirv", selector));
  }
  DeviceInfo info = offer.opened.emplace_back(open_device(selector)).info();
  if (!info.accepts(language::opencl_c)) {
    throw Error(ErrorCode::unavailable, info.selector + " cannot run OpenCL C");
  }
  return info;
}

/// Here `KILN_DEVICE` may list several selectors.
std::vector<DeviceInfo> choose_devices(Offer& offer) {
  const char* listed = ::secure_getenv("KILN_DEVICE");
  std::vector<DeviceInfo> chosen;
  for (const std::string& selector : backend::split(listed != nullptr ? listed : "", ',')) {
    chosen.push_back(selected_device(selector, offer));
  }
  return chosen.empty() ? distinct_devices({}) : chosen;
}

Offer make_offer() {
  Offer offer;
  try {
    const bool as_gpu = backend::read_setting("KILN_ICD_AS_GPU", backend::parse_switch, false);
    for (const DeviceInfo& info : choose_devices(offer)) {
      const Ref<Device> device = make<Device>(info, as_gpu);
      device->retain();
      offer.devices.push_back(device.get());
    }
  } catch (const Error& error) {
    offer.reason = error.what();
    write_log(LogLevel::warning, "the OpenCL platform has no device: " + offer.reason);
  }
  return offer;
}

template <class Handle>
void check_list_parameters(cl_uint room, const Handle* list, const cl_uint* count) {
  if (list != nullptr && room == 0) fail(CL_INVALID_VALUE, "num_entries is 0");
  if (list == nullptr && count == nullptr) fail(CL_INVALID_VALUE, "both results are null");
}

void get_platform_ids(cl_uint room, cl_platform_id* list, cl_uint* count) {
  check_list_parameters(room, list, count);
  if (list != nullptr) *list = Platform::get().handle();
  if (count != nullptr) *count = 1;
}

void get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* list,
                    cl_uint* count) {
  Platform::check(platform);
  check_list_parameters(room, list, count);
  if (count != nullptr) *count = 0;
  const std::vector<Device*> devices = Platform::devices(type);
  if (count != nullptr) *count = devices.size();
  for (std::size_t at = 0; list != nullptr && at < room && at < devices.size(); ++at) {
    list[at] = devices[at]->handle();
  }
}

void get_platform_info(cl_platform_id platform, cl_platform_info name, std::size_t room, void* to,
                       std::size_t* size) {
  Platform::check(platform);
  const Answer answer{room, to, size};
  const Names extensions{versioned("cl_khr_icd"), versioned("cl_khr_create_command_queue")};
  switch (name) {
    case CL_PLATFORM_PROFILE:
      return answer.text("FULL_PROFILE");
    case CL_PLATFORM_VERSION:
      return answer.text(version_text());
    case CL_PLATFORM_NUMERIC_VERSION:
      return answer.value<cl_version>(CL_MAKE_VERSION(3, 0, 0));
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
      return answer.text("Kiln");
    case CL_PLATFORM_EXTENSIONS:
      return answer.text(joined(extensions));
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
      return answer.list(extensions);
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
      return answer.value<cl_ulong>(0);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
      return answer.text("KILN");
    default:
      refuse_query(name);
  }
}

void* extension_function(const char* name) noexcept {
  const cl_icd_dispatch& table = dispatch_table();
  const auto address = [](auto* function) { return reinterpret_cast<void*>(function); };
  const std::initializer_list<std::pair<std::string_view, void*>> functions{
      {"clIcdGetPlatformIDsKHR", address(table.clGetPlatformIDs)},
      {"clGetPlatformInfo", address(table.clGetPlatformInfo)},  // Debian's loader asks for it.
      {"clCreateCommandQueueWithPropertiesKHR", address(table.clCreateCommandQueueWithProperties)},
      {"clGetKernelSubGroupInfoKHR", address(table.clGetKernelSubGroupInfoKHR)},
  };
  for (const auto& [known, function] : functions) {
    if (name != nullptr && known == name) return function;
  }
  return nullptr;
}

void unload_platform_compiler(cl_platform_id platform) { Platform::from(platform); }

}  // namespace

Platform& Platform::get() {
  static Platform& platform = from(make<Platform>()->hand_out());
  return platform;
}

void Platform::check(cl_platform_id handle) {
  if (handle != nullptr) from(handle);
}

std::vector<Device*> Platform::devices(cl_device_type type) {
  constexpr cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU |
                                   CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR |
                                   CL_DEVICE_TYPE_CUSTOM;
  if (type != CL_DEVICE_TYPE_ALL && (type == 0 || (type & ~known) != 0)) {
    fail(CL_INVALID_DEVICE_TYPE, "{:#x} is no type of device", type);
  }
  static const Offer& offer = *new Offer(make_offer());
  std::vector<Device*> found;
  for (Device* device : offer.devices) {
    const bool is_default = (type & CL_DEVICE_TYPE_DEFAULT) != 0 && device == offer.devices[0];
    if (is_default || (type & device->type()) != 0) found.push_back(device);
  }
  if (!found.empty()) return found;
  throw Failure(CL_DEVICE_NOT_FOUND,
                offer.devices.empty() ? offer.reason : "no device is of that type", LogLevel::info);
}

std::string version_text() { return fmt::format("OpenCL 3.0 Kiln {}", version()); }

void add_platform_entries(cl_icd_dispatch& table) {
  KILN_ICD_ENTRY(table, clGetPlatformIDs, get_platform_ids);
  KILN_ICD_ENTRY(table, clGetPlatformInfo, get_platform_info);
  KILN_ICD_ENTRY(table, clGetDeviceIDs, get_device_ids);
  // The compiler is a process of its own, so there is nothing to unload.
  KILN_ICD_ENTRY(table, clUnloadPlatformCompiler, unload_platform_compiler);
  table.clUnloadCompiler = []() -> cl_int { return CL_SUCCESS; };
  table.clGetExtensionFunctionAddress = extension_function;
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    return Platform::find(platform) != nullptr ? extension_function(name) : nullptr;
  };
}

}  // namespace kiln::icd

// What loaders look up by name.
extern "C" {

[[gnu::visibility("default")]] cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id* list,
                                                             cl_uint* count) {
  return kiln::icd::dispatch_table().clGetPlatformIDs(room, list, count);
}

[[gnu::visibility("default")]] cl_int clGetPlatformInfo(cl_platform_id platform,
                                                        cl_platform_info name, size_t room,
                                                        void* to, size_t* size) {
  return kiln::icd::dispatch_table().clGetPlatformInfo(platform, name, room, to, size);
}

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  return kiln::icd::extension_function(name);
}
}
