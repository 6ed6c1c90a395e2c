#include <kiln/bundle.hpp>

#include "vulkan_support.hpp"

namespace kiln::test {
namespace {

Source portable_source() { return Source::file(data_path("spirv/portable.cl")); }

/// Checks what a driver's faults would get wrong.
void check_portable(const Device& device, const Program& program) {
  CHECK(program.origin() == Origin::bundle);
  const auto x = device.upload(std::vector{1 + 0x1p-12F, -(1 + 0x1p-11F)});
  device.queue().launch(program.kernel("fused"), 1, x);
  CHECK(x.read()[0] == 0x1p-24F);

  const auto out = device.zeros<std::uint32_t>(1);
  device.queue().launch(program.kernel("pick"), 1, out, std::array<std::uint32_t, 300>{0, 0, 4}, 2);
  CHECK(out.read() == Numbers{20});

  if (!cuts_loops(device)) return;
  device.queue().launch(program.kernel("walk"), 1, out, device.upload(Numbers{2000000}));
  refusal(ErrorCode::execution_failed, [&] { device.finish(); });
}

/// Tells which of a bundle's binaries was chosen: only some targets have 64-bit atomics.
const char* const target_probe = R"(
  kernel void probe(global uint* out) {
  #ifdef cl_khr_int64_base_atomics
    *out = 1;
  #endif
  })";

}  // namespace

TEST_CASE("code for the baseline runs, and is right, on every device") {
  for_each_vulkan_device([](const Device& device) {
    device.clear_memory_cache();
    check_portable(device, Bundle().add(portable_source(), "spirv").build(device, "portable"));
  });
}

TEST_CASE("binaries of version 1 still run") {
  for_each_vulkan_device([](const Device& device) {
    device.clear_memory_cache();
    const Bundle bundle = Bundle::load(data_path("spirv/image-v1.bundle"));
    check_portable(device, bundle.build(device, "portable"));
    const Program program = bundle.build(device, "scale");
    CHECK(program.origin() == Origin::bundle);
    const auto values = device.upload(std::vector<double>(70000, 1.5));
    device.queue().launch(program.kernel("main"), Range(values.size()).group(1), values, 2.0);
    CHECK(values.read() == std::vector<double>(70000, 3));
  });
}

TEST_CASE("a device takes the richest binary that it can run") {
  for_each_vulkan_device([](const Device& device) {
    if (!device.info().int64_atomics) return skip("the device has only the baseline's atomics");
    const Source source = Source::string(target_probe, "probe.cl");
    const auto chooses_richer = [&](const std::string& richer) {
      const Program program =
          Bundle().add(source, richer).add(source, "spirv").build(device, "probe");
      const auto out = device.zeros<std::uint32_t>(1);
      device.queue().launch(program.kernel("probe"), 1, out);
      return out.read()[0] == 1;
    };
    const std::string atomics = "spirv:int64_atomics+shared_int64_atomics";
    CHECK(chooses_richer(device.info().selector));
    CHECK(chooses_richer(atomics));
    CHECK_FALSE(chooses_richer(atomics + "+local_memory=1000000"));
    CHECK_FALSE(chooses_richer(atomics + "+subgroup_size=128"));
    CHECK_FALSE(
        chooses_richer(atomics + (is_lavapipe(device) ? "+driver=other" : "+driver=lavapipe")));
  });
}

TEST_CASE("a target's name is checked, and a missing feature says how to ask for it") {
  const Source source = shader(R"(
    #extension GL_EXT_shader_atomic_float : require
    layout(binding = 0) buffer Sum { float sum; };
    void main() { atomicAdd(sum, 1.0); })");
  CHECK_CONTAINS(refusal(ErrorCode::build_failed, [&] { Bundle().add(source, "spirv"); }),
                 "spirv:float_atomics");
  CHECK(Bundle().add(source, "spirv:float_atomics").programs().size() == 1);
  for (const char* target : {"spirv:fast", "spirv:push_constants=4", "spirv:driver=mine"}) {
    CHECK_CONTAINS(error_of([&] { Bundle().add(source, target); }).what(),
                   "no part of a spirv target");
  }
}

}  // namespace kiln::test
