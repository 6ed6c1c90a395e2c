#include <kiln/plugin/plugin.hpp>

#include "cache.hpp"
#include "compiler.hpp"
#include "device.hpp"

namespace kiln::opencl {

class Backend final : public backend::Backend {
 public:
  std::vector<DeviceInfo> list_devices() override {
    open_api();
    devices_ = find_devices();
    std::vector<DeviceInfo> infos;
    infos.reserve(devices_.size());
    for (const PhysicalDevice& device : devices_) infos.push_back(device.info);
    return infos;
  }

  std::unique_ptr<backend::Device> open(std::uint32_t index) override {
    const PhysicalDevice& physical = devices_.at(index);
    const std::array<cl_context_properties, 3> properties{
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(physical.platform), 0};
    return std::make_unique<Device>(
        physical, create("clCreateContext", api.clCreateContext, properties.data(), 1U,
                         &physical.id, nullptr, nullptr));
  }

  std::pair<std::unique_ptr<backend::Device>, std::uint32_t> wrap(std::uint64_t device,
                                                                  std::uint64_t context) override {
    auto* const id = reinterpret_cast<cl_device_id>(device);
    auto* const foreign = reinterpret_cast<cl_context>(context);
    const auto physical = std::ranges::find(devices_, id, &PhysicalDevice::id);
    const auto members =
        query_list<cl_device_id>(api.clGetContextInfo, foreign, CL_CONTEXT_DEVICES);
    if (physical == devices_.end() || std::ranges::count(members, id) == 0) {
      throw Error(ErrorCode::invalid_argument,
                  "cannot wrap this cl_device_id: it is not a whole device of that cl_context");
    }
    check(api.clRetainContext(foreign), "clRetainContext");
    return {std::make_unique<Device>(*physical, Unique<cl_context>(foreign)),
            physical - devices_.begin()};
  }

  backend::Binary compile(backend::Device* device, std::string_view /*target*/,
                          const backend::Snapshot& snapshot) override {
    if (device == nullptr) throw Error(ErrorCode::unsupported, "OpenCL builds need their device");
    return compile_with_driver(static_cast<Device&>(*device), snapshot);
  }

  [[nodiscard]] const backend::Cache* cache() const override { return &cache_; }

 private:
  std::vector<PhysicalDevice> devices_;
  Cache cache_;
};

}  // namespace kiln::opencl

KILN_EXPORT_PLUGIN(kiln::opencl::Backend)
