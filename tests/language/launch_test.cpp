#include "driver_faults.hpp"

#include <numeric>
#include <test_support.hpp>

namespace kiln::test {
namespace {

Kernel kernel_from(const Device& device, const std::string& file, std::string_view name) {
  return device.build(Source::file(data_path("language/" + file))).kernel(name);
}

/// What the kernel `describe` writes.
std::vector<std::uint64_t> description_of(const Range& range) {
  const Size3& size = range.global_size();
  std::vector<std::uint64_t> facts;
  for (std::uint64_t item = 0; item < size[0] * size[1] * size[2]; ++item) {
    const Size3 place{item % size[0], item / size[0] % size[1], item / size[0] / size[1]};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::uint64_t group = range.group_size()[axis];
      const std::uint64_t offset = range.global_offset()[axis];
      facts.insert(facts.end(),
                   {place[axis] + offset, place[axis] % group, place[axis] / group, size[axis],
                    group, size[axis] / group, offset, range.dimensions()});
    }
    facts.insert(facts.end(), {0, 0, 0, 1, 1, 1, 0, range.dimensions()});
  }
  return facts;
}

struct Mixed {
  std::int8_t tag;
  std::int64_t count;
  std::array<std::int16_t, 2> pair;
  alignas(16) std::array<float, 4> colour;
};

}  // namespace

TEST_CASE("a kernel may have no parameters, and its neighbours keep theirs") {
  const Source source = Source::string(R"(
      kernel void nothing(void) {}
      kernel void pick(global int* out, constant int* table, int at) { *out = table[at]; })");
  for_each_device([&](const Device& device) {
    std::vector<int> numbers(4096);
    std::iota(numbers.begin(), numbers.end(), 0);
    const auto table = device.upload(numbers);
    for (const Source& form : {source, Source(source).option("-cl-kernel-arg-info")}) {
      const Program program = device.build(form);
      CHECK(program.kernel("nothing").parameters().empty());
      CHECK(program.kernel("pick").parameters().at(1).name == "table");
      const auto out = device.zeros<int>(1);
      device.queue().launch(program.kernel("nothing"), 1);
      device.queue().launch(program.kernel("pick"), 1, out, table.view(2048, 64), 7);
      CHECK(out.read().at(0) == 2055);
    }
  });
}

TEST_CASE("work-item queries follow the range, the group and the offset") {
  for_each_device([](const Device& device) {
    const Kernel describe = kernel_from(device, "launches.cl", "describe");
    // An offset past 32 bits shows any arithmetic that is too narrow, as NVIDIA's OpenCL's is.
    const bool narrow = device.info().backend == "opencl" && device.info().is_gpu();
    const std::uint64_t far = std::uint64_t{5} << (narrow ? 20 : 32);
    for (const Range& range :
         {Range(12).group(3).offset(far), Range(6, 4).group(3, 1).offset(1, 20),
          Range(6, 4, 6).group(3, 1, 2).offset(7, 0, 100)}) {
      CAPTURE(range.dimensions());
      const std::vector<std::uint64_t> expected = description_of(range);
      const auto out = device.zeros<std::uint64_t>(expected.size());
      device.queue().launch(describe, range, out);
      const std::vector<std::uint64_t> found = out.read();
      for (std::size_t axis = 0; axis < 4; ++axis) {
        std::size_t wrong = 0;
        for (std::size_t i = 0; i < found.size(); ++i)
          wrong += i / 8 % 4 == axis && found[i] != expected[i];
        check_unless_driver_fault(
            device, {{"axis " + std::to_string(axis),
                      wrong == 0 ? "" : std::to_string(wrong) + " answers are wrong"}});
      }
    }
  });
}

TEST_CASE("a grid may have more groups than the API allows") {
  constexpr std::uint32_t groups = 2 * 65536 + 9;
  constexpr std::uint32_t items = 2 * groups;
  std::vector<std::uint32_t> expected(items);
  std::iota(expected.begin(), expected.end(), 0);
  for_each_device([&](const Device& device) {
    const Kernel number = kernel_from(device, "launches.cl", "number_groups");
    const std::array ranges{Range(items).group(2).offset(5),
                            Range(1, items).group(1, 2).offset(0, 5),
                            Range(1, 1, items).group(1, 1, 2).offset(0, 0, 5)};
    for (std::uint32_t axis = 0; axis < ranges.size(); ++axis) {
      CAPTURE(axis);
      const auto out = device.zeros<std::uint32_t>(items);
      device.queue().launch(number, ranges.at(axis), out, axis, groups);
      CHECK(out.read() == expected);
    }
  });
}

TEST_CASE("reqd_work_group_size chooses the group and refuses another") {
  for_each_device([](const Device& device) {
    const Kernel fixed = kernel_from(device, "launches.cl", "fixed_group");
    const auto out = device.zeros<int>(32);
    device.queue().launch(fixed, Range(8, 4), out);
    CHECK(out.read(24, 8) == std::vector{4210, 4211, 4212, 4213, 4210, 4211, 4212, 4213});
    const Error error =
        error_of([&] { device.queue().launch(fixed, Range(8, 4).group(8, 1), out); });
    CHECK(error.code() == ErrorCode::invalid_argument);
  });
}

TEST_CASE("a kernel takes a kilobyte of arguments") {
  struct {
    std::array<int, 250> values;
  } block{};
  std::iota(block.values.begin(), block.values.end(), 0);
  std::vector<int> expected(250);
  std::iota(expected.begin(), expected.end(), 3000);
  for_each_device([&](const Device& device) {
    const auto out = device.zeros<int>(250);
    const Kernel kilobyte = kernel_from(device, "arguments.cl", "kilobyte");
    device.queue().launch(kilobyte, Range(250).group(50), out, 1000, block, 2000, 0);
    CHECK(out.read() == expected);
    device.queue().launch(kilobyte, Range(250).group(50), out, 1000, block, 2000, 1);
    check_unless_driver_fault(device,
                              {{"writing to a struct argument",
                                out.read() == expected ? "" : "other work-items saw the write"}});
  });
}

TEST_CASE("scalars, vectors, structs and unions arrive by value") {
  struct Pun {
    float real;
  };
  std::array<std::int16_t, 16> shorts{};
  shorts.back() = -15;
  for_each_device([&](const Device& device) {
    const auto out = device.zeros<std::int64_t>(16);
    const std::array<std::int8_t, 4> bytes{-5, 0, 6, 0};
    const std::array<float, 4> floats{0, 12, 14, 0};
    device.queue().launch(kernel_from(device, "arguments.cl", "every_kind"), 1, out,
                          std::int8_t{-1}, std::uint16_t{65535}, std::int64_t{3} << 40, 4.0F,
                          Argument::bytes(std::as_bytes(std::span(bytes))),
                          Mixed{-7, 8, {0, -9}, {0, 0, 0, 10}}, Pun{11}, floats, std::uint8_t{213},
                          Argument::bytes(std::as_bytes(std::span(floats))), shorts, nullptr);
    CHECK(out.read() == std::vector<std::int64_t>{-1, 65535, std::int64_t{3} << 40, 4, -5, 6, -7, 8,
                                                  -9, 10, 11, 12, 213, 14, -15, 1});
  });
}

TEST_CASE("parameters have their exact types, through typedefs and structs") {
  for_each_device([](const Device& device) {
    const auto parameters = kernel_from(device, "arguments.cl", "every_kind").parameters();
    CHECK(parameters.at(4) == Parameter{"d", "float", ParameterKind::value, Type::of(Scalar::f32)});
    CHECK(parameters.at(6) == Parameter{"f", "Mixed", ParameterKind::value, Type::structure(48)});
    CHECK(parameters.at(8) ==
          Parameter{"h", "float4", ParameterKind::value, Type::of(Scalar::f32, 4)});
    CHECK(parameters.at(12) ==
          Parameter{"absent", "int*", ParameterKind::buffer, Type::of(Scalar::i32)});
  });
}

TEST_CASE("local arguments are separate, aligned blocks beside the kernel's own arrays") {
  for_each_device([](const Device& device) {
    const auto out = device.zeros<int>(16);
    const auto table = device.upload(std::vector{0, 0, 0, 0, 0, 0, 0, 10000});
    device.queue().launch(kernel_from(device, "arguments.cl", "local_blocks"), Range(16).group(8),
                          out, local<std::int8_t>(9), local(8 * 16), table, local<std::int64_t>(8));
    CHECK(out.read(8, 8) == std::vector{17777, 6666, 5555, 4444, 3333, 2222, 1111, 0});
  });
}

TEST_CASE("a kernel's own arrays may fill most of local memory") {
  constexpr std::string_view text = R"(
    kernel void fill(global int* out, local int* extra) {
      local int first[WORDS], second[WORDS];
      const int i = get_local_id(0);
      for (int n = i; n < WORDS; n += 64) first[n] = n, second[n] = -2 * n;
      extra[i] = 7;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = first[WORDS - 1 - i] + second[i] + extra[63 - i] - WORDS;
    })";
  for_each_device([&](const Device& device) {
    const std::uint64_t words =
        (std::min<std::uint64_t>(device.info().local_memory, 96 << 10) - 1024) / 8;
    const Kernel fill = device.build(Source::string(text).define("WORDS", words)).kernel(0);
    const auto out = device.zeros<int>(64);
    device.queue().launch(fill, Range(64).group(64), out, local<int>(64));
    CHECK(out.read(0, 3) == std::vector{6, 3, 0});
  });
}

TEST_CASE("no memory is touched on a path that no work-item takes") {
  constexpr std::string_view text = R"(
    #define KERNEL(name, body) \
      kernel void name(global int* out, global int* p, int n, int far) { \
        local int tile[4]; \
        int own[64], x = 7; \
        for (int i = 0; i < 64; ++i) own[i] = tile[i & 3] = n; \
        body; \
        out[get_global_id(0)] = x; \
      }
    int first(global const int* p) { return *p; }
    KERNEL(choice, x = p ? p[0] : 7)
    KERNEL(call, if (n) x = first(p + 5))
    KERNEL(vector, if (p) x = vload4(0, p).w + ((global char*)p)[99])
    KERNEL(loop, for (int i = 0; i < n; ++i) x += p[i])
    KERNEL(search, for (int i = 0;; ++i) { if (i == n) break; x ^= p[i]; if (x == far) break; })
    KERNEL(early, if (!p) { out[get_global_id(0)] = 7; return; } x = *p)
    KERNEL(one_item, if (get_global_id(0) == far) x = out[far])
    KERNEL(store, if (p) *p = 1)
    KERNEL(count, if (p) atomic_inc(p))
    KERNEL(local_index, if (far < 4) x = tile[far])
    KERNEL(private_index, if (far < 64) x = own[far]))";
  for_each_device([&](const Device& device) {
    for (const Kernel& kernel : device.build(Source::string(text)).kernels()) {
      CAPTURE(kernel.name());
      for (const std::size_t items : {1, 16}) {
        const auto out = device.zeros<int>(items);
        device.queue().launch(kernel, Range(items).group(items), out, nullptr, 0, 500000000);
        CHECK(out.read() == std::vector(items, 7));
      }
    }
  });
}

}  // namespace kiln::test
