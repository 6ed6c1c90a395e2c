#include <random>
#include <spirv-tools/linker.hpp>

#include "vulkan_support.hpp"

namespace kiln::test {
namespace {

Numbers assemble(const std::string& text, spv_target_env version) {
  Numbers words;
  REQUIRE(spvtools::SpirvTools(version).Assemble(text, &words));
  return words;
}

Source module_source(const Numbers& words) {
  return Source::string({reinterpret_cast<const char*>(words.data()), words.size() * 4},
                        "test.spv");
}

std::string replaced(std::string text, const std::string& old, const std::string& with) {
  const std::size_t at = text.find(old);
  REQUIRE_MESSAGE(at != std::string::npos, old);
  return text.replace(at, old.size(), with);
}

std::string two_entries() { return read_file(data_path("spirv/two_entries.spvasm")); }

void check_two_entries(const Device& device, const Numbers& words) {
  const Program program = device.build(module_source(words));
  REQUIRE(program.kernel_count() == 2);
  CHECK(signature(program.kernel(0)) == "uint* data, uint* sums, uint add");
  CHECK(signature(program.kernel(1)) == "uint* data");
  CHECK(program.kernel("offset").required_group_size()->at(0) == 2);
  CHECK(program.kernel("twice").required_group_size()->at(0) == 4);
  // Enough work-items that lavapipe runs them in parts.
  constexpr std::size_t count = 300000;
  const auto data = device.upload(Numbers(count, 3));
  const auto sums = device.zeros<std::uint32_t>(count);
  device.queue().launch(program.kernel("twice"), count, data);
  device.queue().launch(program.kernel("offset"), count, data, sums, 10);
  CHECK(sums.read() == Numbers(count, 16));
}

}  // namespace

TEST_CASE("each entry point of a module has its own parameters and group size") {
  for_each_vulkan_device([](const Device& device) {
    Numbers words = assemble(two_entries(), SPV_ENV_VULKAN_1_0);
    check_two_entries(device, words);
    for (std::uint32_t& word : words) word = __builtin_bswap32(word);
    check_two_entries(device, words);
  });
}

TEST_CASE("shaders that were linked into one module keep their own group sizes") {
  for_each_vulkan_device([](const Device& device) {
    const auto part = [&](const std::string& name, const std::string& layout,
                          const std::string& text) {
      const std::string code =
          device.build(shader("layout(" + layout + ") in;" + text)).kernel(0).code();
      return assemble(replaced(code, "\"main\"", '"' + name + '"'), SPV_ENV_VULKAN_1_2);
    };
    const auto link = [&](const std::string& first_layout) {
      const std::vector<Numbers> parts{part("twice", first_layout, R"(
            layout(binding = 0) buffer A { uint at[]; } data;
            void main() { data.at[gl_GlobalInvocationID.x] *= 2; })"),
                                       part("offset", "local_size_x = 2", R"(
            layout(binding = 0) buffer A { uint at[]; } data;
            layout(binding = 1) buffer B { uint at[]; } sums;
            layout(push_constant) uniform P { uint add; };
            void main() { sums.at[gl_GlobalInvocationID.x] = data.at[gl_GlobalInvocationID.x] + add; })")};
      Numbers linked;
      REQUIRE(spvtools::Link(spvtools::Context(SPV_ENV_VULKAN_1_2), parts, &linked) == SPV_SUCCESS);
      return linked;
    };
    check_two_entries(device, link("local_size_x = 4"));
    CHECK_CONTAINS(build_failure(device, module_source(link("local_size_x_id = 0"))),
                   "WorkgroupSize");
  });
}

TEST_CASE("a module may take its group size from constants, by LocalSizeId") {
  std::string text = replaced(two_entries(), "OpExecutionMode %twice LocalSize 4 1 1",
                              "OpExecutionModeId %twice LocalSizeId %width %one %one");
  text = replaced(text, "OpDecorate %id", "OpDecorate %width SpecId 5\nOpDecorate %id");
  text = replaced(text,
                  "%zero =", "%width = OpSpecConstant %uint 1\n%one = OpConstant %uint 1\n%zero =");
  for_each_vulkan_device([&](const Device& device) {
    if (device.info().target.find("no_vulkan1.3") != std::string::npos)
      return skip("no Vulkan 1.3");
    const Program program = device.build(module_source(assemble(text, SPV_ENV_VULKAN_1_1)));
    CHECK(program.kernel("offset").required_group_size()->at(0) == 2);
    const auto data = device.upload(Numbers(7, 3));
    device.queue().launch(program.kernel("twice"), Range(6).group(3), data);
    CHECK(data.read() == Numbers{6, 6, 6, 6, 6, 6, 3});
  });
}

TEST_CASE("what is not a valid module never reaches the driver") {
  for_each_vulkan_device([](const Device& device) {
    CHECK_CONTAINS(build_failure(device, Source::string("", "a.spv")), "not SPIR-V");
    CHECK_CONTAINS(build_failure(device, Source::string(std::string(40, 'x'), "a.spv")), "magic");
    const std::string mistyped =
        replaced(two_entries(), "OpIAdd %uint %5 %5", "OpFAdd %uint %5 %5");
    CHECK_CONTAINS(build_failure(device, module_source(assemble(mistyped, SPV_ENV_VULKAN_1_0))),
                   "FAdd");
    const Numbers whole = assemble(two_entries(), SPV_ENV_VULKAN_1_0);
    for (auto end = whole.begin(); end != whole.end(); ++end) {
      CHECK_CONTAINS(build_failure(device, module_source({whole.begin(), end})), "error");
    }
  });
}

TEST_CASE("a module with a flipped bit builds or is refused") {
  const std::optional<Device> device = device_on("spirv");
  if (!device) return;
  const Numbers whole = assemble(two_entries(), SPV_ENV_VULKAN_1_0);
  std::mt19937 random(1);
  int refused = 0;
  const int trials = thorough() ? 20000 : 500;
  for (int trial = 0; trial < trials; ++trial) {
    Numbers words = whole;
    const std::size_t bit = random() % (32 * words.size());
    words[bit / 32] ^= 1U << bit % 32;
    try {
      static_cast<void>(device->build(module_source(words)));
    } catch (const Error& error) {
      CHECK_MESSAGE(error.code() == ErrorCode::build_failed, "bit ", bit, ": ",
                    std::string(error.what()));
      ++refused;
    }
  }
  CHECK(refused > trials / 2);
}

}  // namespace kiln::test
