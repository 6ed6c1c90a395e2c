#include <sys/utsname.h>
#include <unistd.h>

#include <kiln/plugin/plugin.hpp>
#include <thread>

#include "compiler.hpp"
#include "program.hpp"
#include "queue.hpp"

namespace host {

class Device : public kiln::backend::Device {
 public:
  std::unique_ptr<kiln::backend::Buffer> allocate(std::uint64_t bytes) override {
    return std::make_unique<Buffer>(bytes);
  }
  std::unique_ptr<kiln::backend::Queue> create_queue() override {
    return std::make_unique<Queue>();
  }
  std::unique_ptr<kiln::backend::Program> load(std::string_view binary) override {
    return std::make_unique<Program>(binary);
  }
};

/// Makes a new compiler a cache miss.
class Cache : public kiln::plugin::DefaultCache {
 public:
  [[nodiscard]] std::string toolchain(kiln::backend::Device*, std::string_view) const override {
    return kiln::plugin::toolchain_file("compiler", compiler_path());
  }
};

class Backend : public kiln::backend::Backend {
 public:
  std::vector<kiln::DeviceInfo> list_devices() override {
    utsname system{};
    ::uname(&system);
    kiln::DeviceInfo info;
    info.name = "Host CPU";
    info.driver = compiler_path();
    info.target = system.machine;
    info.languages = {"cpp"};
    info.type = kiln::DeviceType::cpu;
    info.compute_units = std::thread::hardware_concurrency();
    info.max_group_size = group_limit;
    info.max_group_extent = {group_limit, group_limit, group_limit};
    info.view_alignment = alignof(std::max_align_t);
    info.fp64 = true;
    info.memory = info.max_allocation = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
    return {info};
  }

  std::unique_ptr<kiln::backend::Device> open(std::uint32_t) override {
    return std::make_unique<Device>();
  }

  kiln::backend::Binary compile(kiln::backend::Device*, std::string_view,
                                const kiln::backend::Snapshot& snapshot) override {
    return host::compile(snapshot);
  }

  [[nodiscard]] const kiln::backend::Cache* cache() const override { return &cache_; }

 private:
  Cache cache_;
};

}  // namespace host

KILN_EXPORT_PLUGIN(host::Backend)
