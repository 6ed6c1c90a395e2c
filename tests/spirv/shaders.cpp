#include <fmt/format.h>

#include <kiln/bundle.hpp>

#include "vulkan_support.hpp"

namespace kiln::test {

TEST_CASE("a shader takes its buffers by set and binding, then its push constants") {
  const Source source = shader(R"(
    struct Cell { float weight; uint tag; };
    layout(set = 1, binding = 0) buffer Out { float result[]; };
    layout(binding = 900) uniform Settings { float scale; float shift; };
    layout(binding = 7) buffer Cells { Cell at[]; } cells;
    layout(binding = 2) buffer Unused { ivec4 unused[]; };
    layout(binding = 3) buffer Points { vec3 points[]; };
    layout(binding = 8) buffer Total { uint total; };
    layout(push_constant) uniform Values { int count; vec3 axis; mat2 turn; float taps[3]; Cell one; };
    void main() {
      result[0] = cells.at[1].weight * scale + shift;
      result[1] = points[1].z + axis.y + count;
      result[2] = turn[1][0] + taps[2] + one.tag;
      total = cells.at.length();
    })");
  for_each_vulkan_device([&](const Device& device) {
    struct Cell {
      float weight;
      std::uint32_t tag;
    };
    const Kernel kernel = device.build(source).kernel("main");
    CHECK(signature(kernel) ==
          "int4* unused, float3* points, Cell* cells, uint* total, Settings* Settings, "
          "float* result, int count, float3 axis, float4 turn, float3 taps, Cell one");
    const auto result = device.zeros<float>(3);
    const auto total = device.zeros<std::uint32_t>(1);
    device.queue().launch(
        kernel, 1, nullptr, device.upload(std::vector<float>{0, 0, 0, 0, 1, 2, 3, 0}),
        device.upload(std::vector<Cell>{{}, {4, 0}, {}}).view(0, 2), total,
        device.upload(std::vector{10.0F, 1.0F}), result, 100, std::array{10.0F, 20.0F, 30.0F},
        std::array{1.0F, 2.0F, 3.0F, 4.0F}, std::array{0.0F, 0.0F, 50.0F}, Cell{0, 600});
    CHECK(result.read() == std::vector<float>{41, 123, 653});
    CHECK(total.read() == Numbers{2});
  });
}

TEST_CASE("a shader's buffer must hold what it declares, and fit a binding") {
  const Source source = shader(R"(
    layout(binding = 0) buffer List { uint count; uint items[]; };
    layout(binding = 1) buffer Words { uint words[]; };
    layout(binding = 1) buffer Floats { float floats[]; };
    void main() { count = words.length(); })");
  for_each_vulkan_device([&](const Device& device) {
    const Kernel kernel = device.build(source).kernel("main");
    CHECK(signature(kernel) == "List* List, void* words");
    const auto list = device.upload(Numbers{9});
    const auto launch = [&](const RawBuffer& first, const RawBuffer& second) {
      device.queue().launch(kernel, 1, first, second);
    };
    launch(list, device.allocate<float>(0));
    CHECK(list.read() == Numbers{0});
    CHECK_CONTAINS(
        refusal(ErrorCode::invalid_argument, [&] { launch(list.view_bytes(0, 3), list); }),
        "has 3 bytes, and the shader declares 4");
    const Recording recording =
        device.record([&](const Queue& queue) { queue.launch(kernel, 1, list, list); });
    CHECK_CONTAINS(
        refusal(ErrorCode::invalid_argument, [&] { recording.set(0, 0, list.view_bytes(0, 3)); }),
        "has 3 bytes, and the shader declares 4");
    device.queue().replay(recording);
    CHECK(list.read() == Numbers{1});
    const std::size_t too_many = std::size_t{limits_of(device).maxStorageBufferRange} + 4;
    if (too_many > device.info().max_allocation) return skip("every buffer fits a binding");
    CHECK_CONTAINS(
        refusal(ErrorCode::unsupported, [&] { launch(list, device.allocate_bytes(too_many)); }),
        "buffer_reference");
  });
}

TEST_CASE("a shader's group size is fixed, or chosen by the launch where it has constants") {
  const auto sized = [](const std::string& layout) {
    return shader("layout(" + layout + R"() in;
      layout(binding = 0) buffer Out { uint size[]; };
      shared float tile[gl_WorkGroupSize.x][4];
      void main() { for (int i = 0; i < 3; ++i) size[i] = gl_WorkGroupSize[i]; })");
  };
  for_each_vulkan_device([&](const Device& device) {
    const auto size = device.zeros<std::uint32_t>(3);
    const auto run = [&](const Kernel& kernel, const Range& range) {
      device.queue().launch(kernel, range, size);
      return size.read();
    };
    const Kernel fixed = device.build(sized("local_size_x = 8, local_size_y = 2")).kernel("main");
    CHECK(fixed.required_group_size() == std::array<std::uint32_t, 3>{8, 2, 1});
    CHECK(fixed.local_memory() == 128);
    CHECK(run(fixed, {16, 2}) == Numbers{8, 2, 1});

    const Kernel mixed =
        device.build(sized("local_size_x_id = 7, local_size_y = 2")).kernel("main");
    CHECK_FALSE(mixed.required_group_size().has_value());
    CHECK(run(mixed, Range(12, 2).group(3, 2)) == Numbers{3, 2, 1});
    CHECK(run(mixed, Range(12, 2).group(6, 2)) == Numbers{6, 2, 1});
    CHECK_CONTAINS(
        refusal(ErrorCode::invalid_argument, [&] { run(mixed, Range(12, 2).group(6, 1)); }),
        "local_size_y_id");
  });
}

TEST_CASE("a shader that runs in parts sees the whole grid") {
  const Source source = shader(R"(
    layout(local_size_y = 2) in;
    layout(binding = 0) buffer Out { uvec4 seen[]; };
    void main() {
      const uvec3 groups = gl_NumWorkGroups;
      seen[gl_GlobalInvocationID.y] = uvec4(gl_WorkGroupID.y, groups.y, gl_LocalInvocationID.y, 1);
    })");
  for_each_vulkan_device([&](const Device& device) {
    constexpr std::uint32_t groups = 140000;
    const Kernel kernel = device.build(source).kernel("main");
    const auto seen = device.zeros<std::uint32_t>(8 * groups);
    device.queue().replay(
        device.record([&](const Queue& queue) { queue.launch(kernel, {1, 2 * groups}, seen); }));
    Numbers expected;
    for (std::uint32_t item = 0; item < 2 * groups; ++item) {
      expected.insert(expected.end(), {item / 2, groups, item % 2, 1});
    }
    CHECK(seen.read() == expected);
  });
}

TEST_CASE("a shader's long loop is right, or else an error") {
  const Source source = shader(R"(
    layout(binding = 0) buffer Out { uint result; };
    layout(push_constant) uniform Values { uint rounds; };
    void main() {
      uint value = 1;
      for (uint step = 0; step < rounds; ++step) value = value * 3 + 1;
      if (rounds == 0) return;
      result = value;
    })");
  for_each_vulkan_device([&](const Device& device) {
    const auto result = device.zeros<std::uint32_t>(1);
    const bool cut = cuts_loops(device);
    const Program portable = Bundle().add(source, "spirv").build(device, source);
    for (const Program& program : {portable, device.build(source)}) {
      for (const std::uint32_t rounds : {60000, 70000, 3}) {
        device.queue().launch(program.kernel("main"), 1, result, rounds);
        if (cut && rounds > 65535) {
          CHECK_CONTAINS(refusal(ErrorCode::execution_failed, [&] { device.finish(); }), "'main'");
          continue;
        }
        std::uint32_t value = 1;
        for (std::uint32_t step = 0; step < rounds; ++step) value = value * 3 + 1;
        CHECK(result.read() == Numbers{value});
      }
    }
  });
}

TEST_CASE("a shader with many blocks is right, or else refused with the limit") {
  for_each_vulkan_device([](const Device& device) {
    const auto one = device.upload(Numbers{1});
    for (const std::string kind : {"uniform", "buffer"}) {
      for (const std::uint32_t blocks : {12, 14, 15, 16, 29}) {
        std::string text = "layout(binding = 0) buffer Out { uint sum; };\n";
        std::string sum = "0";
        for (std::uint32_t n = 1; n <= blocks; ++n) {
          text += fmt::format("layout(binding = {0}) {1} B{0} {{ uint b{0}; }};\n", n, kind);
          sum += fmt::format(" + b{}", n);
        }
        text += fmt::format("void main() {{ sum = {}; }}", sum);
        const auto out = device.zeros<std::uint32_t>(1);
        std::vector<Argument> arguments(blocks + 1, one);
        arguments[0] = out;
        // The second launch runs in parts on most devices, which takes one more uniform block.
        for (const std::uint32_t groups : {1, 70000}) {
          try {
            const Program program = device.build(shader(text));
            device.queue().launch_with(program.kernel("main"), Range(1, groups), arguments);
            CHECK(out.read() == Numbers{blocks});
          } catch (const Error& error) {
            CHECK(blocks > 12);
            CHECK_CONTAINS(error.what(),
                           error.code() == ErrorCode::build_failed ? kind + " blocks" : "in parts");
          }
        }
      }
    }
  });
}

TEST_CASE("a shader does not read through a reference that it has found to be null") {
  const Source source = shader(R"(
    #extension GL_EXT_buffer_reference_uvec2 : require
    #extension GL_KHR_shader_subgroup_basic : require
    layout(buffer_reference, row_major) buffer In { mat2 turn; };
    layout(push_constant) uniform Values { In values; };
    layout(binding = 0) buffer Out { float result; };
    void main() {
      float found = 7 + gl_SubgroupInvocationID;
      if (uvec2(values) != uvec2(0)) found = values.turn[1][0];
      result = found;
    })");
  for_each_vulkan_device([&](const Device& device) {
    const auto result = device.zeros<float>(1);
    for (const Program& program :
         {Bundle().add(source, "spirv").build(device, source), device.build(source)}) {
      device.queue().launch(program.kernel("main"), 1, result, nullptr);
      CHECK(result.read()[0] == 7);
      device.queue().launch(program.kernel("main"), 1, result,
                            device.upload(std::vector<float>{1, 2, 3, 4}));
      CHECK(result.read()[0] == 2);
    }
  });
}

TEST_CASE("a shader that Kiln cannot run fails to build, with the reason") {
  std::string many_buffers;
  for (int binding = 0; binding < 31; ++binding) {
    const std::string n = std::to_string(binding);
    many_buffers.append("layout(binding = " + n)
        .append(") buffer B" + n)
        .append("{ int b" + n + "; };");
  }
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\nint broken = ;", "test.comp:3"},
      {"layout(binding = 0) uniform samplerCube sky;", "'sky' is a cube"},
      {"layout(binding = 0, rgb10_a2) uniform image2D packed;", "'packed' has a format"},
      {"layout(binding = 0) uniform texture2D many[2];", "'many' is an array of images"},
      {"layout(binding = 0) uniform texture2D t; layout(binding = 0) uniform U { int y; };",
       "share a binding"},
      {"layout(binding = 0) buffer B { int x; } several[2];", "'several' is an array of buffers"},
      {"layout(binding = 0) buffer B { int x; }; layout(binding = 0) uniform U { int y; };",
       "share a binding"},
      {"layout(push_constant) uniform P { float x[2000]; };", "8000 bytes of push constants"},
      {"shared vec4 tile[100000];", "1600000 bytes of shared memory"},
      {"#extension GL_ARB_shader_clock : require\nuvec2 now = clock2x32ARB();", "ShaderClockKHR"},
      {many_buffers, "31 buffers"},
  };
  for_each_vulkan_device([&](const Device& device) {
    for (const auto& [text, reason] : cases) {
      CHECK_CONTAINS(build_failure(device, shader(text + "\nvoid main() {}")), reason);
    }
    CHECK_CONTAINS(build_failure(device, shader("void main() {}").option("-fast")), "'-fast'");
    CHECK_CONTAINS(build_failure(device, Source::string("void main() {}", "bare.comp")), "version");
  });
}

TEST_CASE("a shader's warnings are in the log, and its code is SPIR-V disassembly") {
  const Source source = shader("#extension GL_no_such_thing : enable\nvoid main() {}");
  for_each_vulkan_device([&](const Device& device) {
    const Program program = device.build(source);
    CHECK_CONTAINS(program.log(), "test.comp:2: warning");
    CHECK_CONTAINS(program.kernel("main").code(), "OpEntryPoint GLCompute %main");
    CHECK_CONTAINS(build_failure(device, Source(source).option("-Werror")), "GL_no_such_thing");
    CHECK(device.build(Source(source).option("-w").option("-O")).log().empty());
    CHECK_CONTAINS(device.build(Source(source).debug()).kernel("main").code(), "OpLine");
    device.queue().launch(program.kernel("main"), 1);
    device.finish();
  });
}

}  // namespace kiln::test
