#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <random>

#include "vulkan_support.hpp"

namespace kiln::test {
namespace {

/// Runs `kiln run` on scale.comp, with more `flags`.
Outcome run_scale(const Device& device, const Environment& environment,
                  const std::vector<std::string>& flags = {}) {
  std::vector<std::string> command{"kiln",
                                   "run",
                                   data_path("spirv/scale.comp"),
                                   "--device",
                                   device.info().selector,
                                   "--global",
                                   "4",
                                   "--arg",
                                   "values=iota:4",
                                   "--arg",
                                   "factor=111",
                                   "--print",
                                   "values"};
  command.insert(command.end(), flags.begin(), flags.end());
  return run(command, environment);
}

void with_the_command(const std::function<void(const Device&)>& body) {
  if (!std::filesystem::exists(build_path("bin/kiln"))) return skip("kiln is not built");
  for_each_vulkan_device(body);
}

/// For what no driver affects. A process takes a second to open a GPU, so lavapipe is preferred.
void with_the_command_once(const std::function<void(const Device&)>& body) {
  with_the_command([&](const Device& device) {
    if (!is_lavapipe(device) && !thorough()) return skip("it runs on lavapipe, or when thorough");
    body(device);
  });
}

}  // namespace

TEST_CASE("buffers never overlap, whether they share blocks of memory or have their own") {
  for_each_vulkan_device([](const Device& device) {
    device.set_pool_limit(0);
    std::mt19937 random(1);
    std::vector<std::pair<Buffer<std::uint32_t>, std::uint32_t>> live(60);
    for (std::uint32_t step = 1; step <= 600; ++step) {
      auto& [buffer, value] = live[random() % live.size()];
      REQUIRE(buffer.read() == Numbers(buffer.size(), value));
      const std::size_t least = step % 30 == 0 ? (1 << 20) - 1000 : 1;  // From just under 4 MiB.
      buffer = device.allocate<std::uint32_t>(least + random() % (1U << random() % 19));
      buffer.fill(value = step);
    }
    device.set_pool_limit(device.info().memory / 8);
  });
}

TEST_CASE("a device's UUID is 32 hexadecimal digits") {
  for_each_vulkan_device([](const Device& device) {
    CHECK(device.info().uuid.size() == 32);
    CHECK(device.info().uuid.find_first_not_of("0123456789abcdef") == std::string::npos);
  });
}

TEST_CASE("a second process finds the driver's pipeline in the store") {
  with_the_command([](const Device& device) {
    if (is_lavapipe(device)) return skip("lavapipe has no pipeline data");
    const TempFolder cache;
    const Environment environment{{"KILN_CACHE_DIR", cache / "kiln"}, {"KILN_LOG", "debug"}};
    CHECK_CONTAINS(run_scale(device, environment).err, "found 0 bytes of stored pipeline");
    const Outcome second = run_scale(device, environment);
    CHECK_CONTAINS(second.out, "333");
    CHECK_CONTAINS(second.err, "bytes of stored pipeline");
    CHECK(second.err.find("found 0 bytes") == std::string::npos);
  });
}

TEST_CASE("only a cache miss opens the compiler") {
  with_the_command_once([](const Device& device) {
    const TempFolder cache;
    const Environment environment{{"KILN_CACHE_DIR", cache / "kiln"}, {"LD_DEBUG", "files"}};
    CHECK_CONTAINS(run_scale(device, environment).err, "spirv-compiler.so");
    const Outcome hit = run_scale(device, environment);
    CHECK_CONTAINS(hit.out, "333");
    CHECK(hit.err.find("spirv-compiler.so") == std::string::npos);
  });
}

TEST_CASE("with no compiler, a bundle runs and a build says what is missing") {
  with_the_command_once([](const Device& device) {
    const TempFolder folder;
    std::filesystem::copy(build_path("lib/kiln/kiln-spirv.so"), folder.path());
    const Environment environment{{"KILN_PLUGIN_PATH", folder.path()}, {"KILN_CACHE", "off"}};
    CHECK_CONTAINS(
        run_scale(device, environment, {"--bundle", data_path("spirv/image-v1.bundle")}).out,
        "333");
    const Outcome built = run_scale(device, environment);
    CHECK(built.status == 1);
    CHECK_CONTAINS(built.err, "shaderc");
  });
}

TEST_CASE("a missing driver or validation layer is named") {
  with_the_command_once([](const Device& device) {
    const TempFolder empty;
    const std::string none = empty / "none.json";
    CHECK_CONTAINS(run_scale(device, {{"VK_DRIVER_FILES", none},
                                      {"VK_ICD_FILENAMES", none},
                                      {"KILN_VULKAN_VALIDATION", "0"}})
                       .err,
                   "mesa-vulkan-drivers");
    CHECK_CONTAINS(
        run_scale(device, {{"KILN_VULKAN_VALIDATION", "1"}, {"VK_LAYER_PATH", empty.path()}}).err,
        "vulkan-validationlayers");
  });
}

TEST_CASE("a driver that fails to load is named, with the cause") {
  with_the_command_once([](const Device& device) {
    const TempFolder folder;
    write_file(folder / "short.so", "no library");
    for (const auto& [library, cause] :
         {std::pair{"short.so", "file too short"}, {"absent.so", "No such file"}}) {
      write_file(
          folder / "driver.json",
          R"({"file_format_version": "1.0.0", "ICD": {"api_version": "1.3.0", "library_path": ")" +
              (folder / library).string() + "\"}}");
      const Outcome outcome = run_scale(device, {{"VK_DRIVER_FILES", folder / "driver.json"},
                                                 {"VK_ICD_FILENAMES", folder / "driver.json"}});
      CHECK_CONTAINS(outcome.err, library);
      CHECK_CONTAINS(outcome.err, cause);
    }
  });
}

TEST_CASE("child: misuse the native device" * doctest::skip()) {
  const Device device = *device_on("spirv");
  const auto create = reinterpret_cast<PFN_vkCreateFence>(
      ::dlsym(::dlopen("libvulkan.so.1", RTLD_NOW), "vkCreateFence"));
  const VkFenceCreateInfo mislabelled{VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
  VkFence fence = VK_NULL_HANDLE;
  CHECK(create(reinterpret_cast<VkDevice>(device.native_context()), &mislabelled, nullptr,
               &fence) == VK_SUCCESS);
}

TEST_CASE("validation's findings fail a test") {
  if (!device_on("spirv")) return;
  const char* validation = std::getenv("KILN_VULKAN_VALIDATION");
  if (validation == nullptr || std::string(validation) != "1") return skip("validation is off");
  const Outcome child = run({"test-spirv", "--no-skip", "--test-case=child:*"});
  CHECK(child.status == 1);
  CHECK_CONTAINS(child.err, "VUID-VkFenceCreateInfo-sType-sType");
}

}  // namespace kiln::test
