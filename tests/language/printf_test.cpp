// What kernels tell the host: their output, and their traps.
#include "driver_faults.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <random>
#include <set>
#include <sstream>
#include <test_support.hpp>
#include <thread>

namespace kiln::test {
namespace {

/// What `action` writes to a standard stream. doctest reports there, so it must check nothing.
std::string written_by(const std::function<void()>& action, int stream = STDOUT_FILENO) {
  const TempFolder folder;
  std::fflush(nullptr);
  const int saved = dup(stream);
  std::FILE* file = std::fopen((folder / "out").c_str(), "w");
  REQUIRE(file != nullptr);
  dup2(fileno(file), stream);
  const auto restore = [&](std::FILE* captured) {
    std::fflush(nullptr);
    dup2(saved, stream);
    close(saved);
    std::fclose(captured);
  };
  {
    const std::unique_ptr<std::FILE, decltype(restore)> guard(file, restore);
    action();
  }
  return read_file(folder / "out");
}

template <class... Arguments>
std::string output_of(const Device& device, const std::string& text, const Range& range,
                      const Arguments&... arguments) {
  const Kernel kernel = device.build(Source::string(text)).kernel(0);
  return written_by([&] {
    device.queue().launch(kernel, range, arguments...);
    device.finish();
  });
}

std::multiset<std::string> lines_in(const std::string& text) {
  std::multiset<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.insert(line);
  return lines;
}

Kernel saying_kernel(const Device& device, const std::string& word = "say") {
  const std::string text = "kernel void k(global int* n) { printf(\"" + word + " %d\\n\", ++*n); }";
  return device.build(Source::string(text)).kernel(0);
}

void where_kiln_prints(const std::function<void(const Device&)>& body) {
  for_each_device([&](const Device& device) {
    if (device.info().backend == "opencl") return skip("the driver has its own printf and traps");
    body(device);
  });
}

const char* const asserting_text = R"(#define ASSERT(c) do { if (!(c)) __builtin_trap(); } while (0)
__attribute__((noinline)) int halve(int x) {
  ASSERT(x % 2 == 0);
  return x / 2;
}
kernel void k(global int* values) {
  global int* mine = values + get_global_linear_id();
  ASSERT(*mine >= 0);
  *mine = halve(*mine);
})";

Kernel asserting_kernel(const Device& device) {
  return device.build(Source::string(asserting_text, "50%d.cl").option("-cl-std=CL2.0")).kernel(0);
}

std::string trap_in(const std::function<void()>& wait) {
  const Error error = error_of(wait);
  CHECK(error.code() == ErrorCode::execution_failed);
  return error.what();
}

/// A conversion, and an argument for it, in OpenCL C; and what C prints for them.
struct PrintCase {
  std::string conversion;
  std::string argument;
  std::string expected;
};

PrintCase random_print_case(std::mt19937_64& random) {
  constexpr std::string_view letters = "diouxXeEfFgG";
  const char letter = letters[random() % letters.size()];
  std::string layout = "%";
  for (const char flag : std::string_view("-+ #0")) {
    const bool defined = flag != '#' || (letter != 'd' && letter != 'i' && letter != 'u');
    if (defined && random() % 4 == 0) layout += flag;
  }
  if (random() % 2 == 0) layout += std::to_string(1 + random() % 24);
  if (random() % 2 == 0) layout += "." + std::to_string(random() % 12);
  const auto in_c = [&](const std::string& length, auto value) {
    std::array<char, 128> text{};
    std::snprintf(text.data(), text.size(), (layout + length + letter).c_str(), value);
    return std::string(text.data());
  };
  if (letters.find(letter) >= letters.find('e')) {
    const auto value = std::ldexp(static_cast<float>(static_cast<std::int32_t>(random())),
                                  static_cast<int>(random() % 60) - 50);
    return {layout + letter, fmt::format("{:a}f", value), in_c("", value)};
  }
  const std::string length = std::array{"hh", "h", "", "l"}[random() % 4];
  const auto value = static_cast<std::int64_t>(random()) >> random() % 64;
  if (length == "l") return {layout + length + letter, fmt::format("{}L", value), in_c("l", value)};
  return {layout + length + letter, fmt::format("(int){}L", value),
          in_c(length, static_cast<int>(value))};
}

}  // namespace

TEST_CASE("printf takes OpenCL's formats") {
  for_each_device([](const Device& device) {
    CHECK(output_of(device, R"(
      kernel void k(float x) {
        printf("%d%% %s %5.2f %ld %#x|", -3, "text", x, -1L << 40, 255);
        printf("%v3hlg\n", (float3)(1, x, 3));
        printf("plain\n");
      })",
                    1, 2.5F) == "-3% text  2.50 -1099511627776 0xff|1,2.5,3\nplain\n");
    const std::string mixed = output_of(
        device, R"(kernel void k(float x) { printf("%d|%v2hlg\n", 7, (float2)(1, x)); })", 1, 2.5F);
    check_unless_driver_fault(device,
                              {{"a vector printed last", mixed == "7|1,2.5\n" ? "" : mixed}});
  });
}

TEST_CASE("printf takes the widest vectors") {
  where_kiln_prints([](const Device& device) {
    CHECK(output_of(device, R"(
      kernel void k() { printf("%v16hld %v16hld %c%d\n", (int16)(1), (int16)(2), 'x', 3); })",
                    1) == "1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1 2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2 x3\n");
  });
}

TEST_CASE("printf narrows integers, takes vectors with no length, and returns 0") {
  where_kiln_prints([](const Device& device) {
    const auto status = device.upload(std::vector{7});
    CHECK(output_of(device, R"(
      kernel void k(global int* status) {
        *status = printf("%hhu|%v2hhd|%v2d\n", 257, (char2)(-1, 2), (int2)(3, 4));
      })",
                    1, status) == "1|-1,2|3,4\n");
    CHECK(status.read() == std::vector{0});
  });
}

TEST_CASE("printf gives what C's does, for random conversions") {
  std::mt19937_64 random(14);
  std::string text = "kernel void k() {\n";
  std::string expected;
  for (int line = 0; line < (thorough() ? 200 : 25); ++line) {
    std::string format;
    std::string arguments;
    for (int count = 0; count < 8; ++count) {
      const PrintCase next = random_print_case(random);
      format += next.conversion + "|";
      arguments += ", " + next.argument;
      expected += next.expected + "|";
    }
    text += fmt::format("printf(\"{}\\n\"{});\n", format, arguments);
    expected += "\n";
  }
  where_kiln_prints(
      [&](const Device& device) { CHECK(output_of(device, text + "}", 1) == expected); });
}

TEST_CASE("printf takes doubles, halves, infinities and strings that are chosen as it runs") {
  where_kiln_prints([](const Device& device) {
    if (!device.info().fp64) return skip("the device has no doubles");
    CHECK(output_of(device, R"(
      #pragma OPENCL EXTENSION cl_khr_fp16 : enable
      constant char* constant names[] = {"zero", "one %s %n"};
      kernel void k(double x, int n) {
        printf("%.17g %v2lf %g %v2hg %f %a\n", x, (double2)(x, 2), (half)n / 4, (half2)(n, -2),
               n * INFINITY, 1.5f);
        printf("%s|%-6s|%.2s|%5s|größe\n", names[n], n ? "yes" : "no", "long", "");
      })",
                    1, 0.1, 1) ==
          "0.10000000000000001 0.100000,2.000000 0.25 1,-2 inf 0x1.8p+0\n"
          "one %s %n|yes   |lo|     |größe\n");
  });
}

TEST_CASE("a format that would write memory or read too much is a build error") {
  where_kiln_prints([](const Device& device) {
    for (const std::string call : {R"("%n", p)", R"("%*d", 1, 2)", R"("%d %d", 1)", R"("%s", 1)",
                                   R"("%1$d", 1)", R"("%")"}) {
      CAPTURE(call);
      const Error error = error_of([&] {
        static_cast<void>(device.build(
            Source::string("kernel void k(global int* p) {\nprintf(" + call + "); }", "say.cl")));
      });
      CHECK(error.code() == ErrorCode::build_failed);
      CHECK_CONTAINS(error.what(), "say.cl:2:");
    }
  });
}

TEST_CASE("each work-item's line is printed whole, once") {
  std::multiset<std::string> expected;
  for (int item = 0; item < 1000; ++item) {
    for (int round = 0; round < item % 3; ++round) {
      expected.insert(fmt::format("item {} round {}", item, round));
    }
  }
  for_each_device([&](const Device& device) {
    CHECK(lines_in(output_of(device, R"(
      kernel void k(int period) {
        const int item = get_global_id(0);
        for (int round = 0; round < item % period; ++round) printf("item %d round %d\n", item, round);
      })",
                             1000, 3)) == expected);
  });
}

TEST_CASE("output keeps the order of launches, over programs, replays and queues") {
  for_each_device([](const Device& device) {
    const Kernel say = saying_kernel(device);
    const Kernel shout = saying_kernel(device, "SHOUT");
    const auto count = device.zeros<int>(1);
    const Recording both = device.record([&](const Queue& queue) {
      queue.launch(say, 1, count);
      queue.launch(shout, 1, count);
    });
    const std::array queues{device.create_queue(), device.create_queue()};
    constexpr int rounds = 12;
    constexpr int replays = 40;
    std::string expected;
    for (int n = 1; n < 2 * rounds * replays; n += 2) {
      expected += fmt::format("say {}\nSHOUT {}\n", n, n + 1);
    }
    const std::string written = written_by([&] {
      for (int round = 0; round < rounds; ++round) {
        queues[round % 2].replay(both, replays);
        queues[1 - round % 2].wait(queues[round % 2].mark());
      }
      queues[0].finish();
    });
    CHECK(written == expected);
    CHECK(written_by([&] { device.finish(); }).empty());
  });
}

TEST_CASE("each replay of a changed recording prints with its own arguments") {
  for_each_device([](const Device& device) {
    const Kernel say = saying_kernel(device);
    const auto low = device.zeros<int>(1);
    const auto high = device.upload(std::vector{100});
    const Recording recording = device.record([&](const Queue& queue) {
      for (int fill = 0; fill < 4; ++fill) queue.fill(device.allocate<int>(1), 0);
      queue.launch(say, 1, low);
    });
    std::string expected;
    const std::string written = written_by([&] {
      for (int n = 1; n <= 10; ++n) {
        expected += fmt::format("say {}\n", n % 2 == 1 ? (n + 1) / 2 : 100 + n / 2);
        device.queue().replay(recording);
        recording.swap_buffers(low, high);
      }
      device.finish();
    });
    CHECK(written == expected);
  });
}

TEST_CASE("any wait for a launch brings its output") {
  for_each_device([](const Device& device) {
    const Kernel say = saying_kernel(device);
    const auto count = device.zeros<int>(1);
    const Queue queue = device.create_queue();
    const auto printed_before = [&](const std::function<void()>& wait) {
      return written_by([&] {
        queue.launch(say, 1, count);
        wait();
      });
    };
    CHECK(printed_before([&] { queue.mark().wait(); }) == "say 1\n");
    CHECK(printed_before([&] { static_cast<void>(count.read()); }) == "say 2\n");
    CHECK(printed_before([&] { device.finish(); }) == "say 3\n");
    CHECK(written_by([&] {
            device.create_queue().launch(saying_kernel(device, "dropped"), 1, count);
          }) == "dropped 4\n");
  });
}

TEST_CASE("output that nobody waits for arrives at exit") {
  for_each_device([](const Device& device) {
    const Outcome child = run({"test-language", "--no-skip", "--test-case=child: print and leave"},
                              {{"KILN_TEST_DEVICES", device.info().selector}});
    CHECK(child.status == 0);
    CHECK_CONTAINS(child.out, "leaving 1\n");
  });
}

TEST_CASE("child: print and leave" * doctest::skip()) {
  const Device& device = devices().front();
  static const Kernel kernel = saying_kernel(device, "leaving");
  static const auto count = device.zeros<int>(1);
  CHECK_NOTHROW(device.queue().launch(kernel, 1, count));
}

TEST_CASE("output that does not fit is reported, and printf fails for it") {
  const std::optional<Device> device = device_on("spirv");
  if (!device) return;
  constexpr int calls = 40000;
  const auto failed = device->zeros<int>(1);
  std::string output;
  const std::string log = written_by(
      [&] {
        output = output_of(*device, R"(
          kernel void k(global int* failed) {
            if (printf("%v16hld\n", (int16)(7)) == -1) atomic_inc(failed);
          })",
                           calls, failed);
      },
      STDERR_FILENO);
  const int lost = failed.read()[0];
  CHECK(lost > 0);
  CHECK_CONTAINS(log, fmt::format("{} calls of printf", lost));
  CHECK(lines_in(output).count("7,7,7,7,7,7,7,7,7,7,7,7,7,7,7,7") == std::size_t(calls - lost));
  CHECK(output_of(*device, R"(kernel void k() { printf("again\n"); })", 1) == "again\n");
}

TEST_CASE("a trap that no work-item reaches changes nothing") {
  for_each_device([](const Device& device) {
    const auto values = device.upload(std::vector{1, 2, 3, 4});
    const Source source = Source::string(
        "kernel void k(global int* x) { if (x[get_global_id(0)]++ < 0) __builtin_trap(); }");
    device.queue().launch(device.build(source).kernel(0), 4, values);
    CHECK(values.read() == std::vector{2, 3, 4, 5});
  });
}

TEST_CASE("a trap names its file and line, and the device goes on") {
  where_kiln_prints([](const Device& device) {
    const Kernel kernel = asserting_kernel(device);
    for (const auto& [wrong, place] : {std::pair{-2, "50%d.cl:8"}, {3, "50%d.cl:3"}}) {
      std::vector<int> given(64 * 4, 8);
      given[2 * 64 + 37] = wrong;
      const auto values = device.upload(given);
      device.queue().launch(kernel, Range(64, 4).group(16, 2), values);
      const std::string message = trap_in([&] { static_cast<void>(values.read()); });
      CHECK_CONTAINS(message, place);
      if (device.info().backend == "spirv") CHECK_CONTAINS(message, "(37, 2, 0)");
      CHECK(values.read()[2 * 64 + 37] == wrong);

      values.fill(6);
      device.queue().launch(kernel, Range(64, 4), values);
      CHECK(values.read() == std::vector<int>(64 * 4, 3));
    }
  });
}

TEST_CASE("a trap fails the replay that reached it, and no other") {
  where_kiln_prints([](const Device& device) {
    const Kernel kernel = asserting_kernel(device);
    const auto values = device.upload(std::vector{12});
    const Recording halving =
        device.record([&](const Queue& queue) { queue.launch(kernel, 1, values); });
    device.queue().replay(halving, 2);
    CHECK(values.read() == std::vector{3});
    device.queue().replay(halving, 100);
    CHECK_CONTAINS(trap_in([&] { device.finish(); }), "50%d.cl:3");
    values.fill(2);
    device.queue().replay(halving);
    CHECK(values.read() == std::vector{1});
  });
}

TEST_CASE("what a work-item printed before its trap arrives, and nothing after") {
  where_kiln_prints([](const Device& device) {
    const Kernel kernel = device
                              .build(Source::string(R"(
      kernel void k(int n) {
        printf("before\n");
        if (n == 1) __builtin_trap();
        printf("after\n");
      })"))
                              .kernel(0);
    std::optional<ErrorCode> code;
    CHECK(written_by([&] {
            device.queue().launch(kernel, 1, 1);
            try {
              device.finish();
            } catch (const Error& error) {
              code = error.code();
            }
          }) == "before\n");
    CHECK(code == ErrorCode::execution_failed);
  });
}

TEST_CASE("a work-item that traps before a barrier does not hang its group") {
  where_kiln_prints([](const Device& device) {
    const Source source = Source::string(R"(
      kernel void k(global int* out, int wrong) {
        local int shared[64];
        const int me = get_local_id(0);
        for (int round = 0; round < 3; ++round) {
          if (me == wrong && round == 1) __builtin_trap();
          shared[me] = me + round;
          barrier(CLK_LOCAL_MEM_FENCE);
          out[me] = shared[63 - me];
          barrier(CLK_LOCAL_MEM_FENCE);
        }
      })",
                                         "group.cl");
    const Kernel kernel = device.build(source).kernel(0);
    const auto out = device.zeros<int>(64);
    for (const int wrong : {0, 41}) {
      device.queue().launch(kernel, Range(64).group(64), out, wrong);
      CHECK_CONTAINS(trap_in([&] { device.finish(); }), "group.cl:6");
    }
    device.queue().launch(kernel, Range(64).group(64), out, -1);
    CHECK(out.read()[0] == 65);
  });
}

TEST_CASE("a trap fails its own queue, those that wait for it, and the thread that launched it") {
  const std::optional<Device> device = device_on("spirv");
  if (!device) return;
  const Kernel kernel = asserting_kernel(*device);
  const auto values = device->upload(std::vector{-1});
  const Queue failing = device->create_queue();
  const Queue waiting = device->create_queue();
  const Event before = failing.mark();
  failing.launch(kernel, 1, values);
  waiting.wait(failing.mark());
  device->queue().finish();
  before.wait();
  trap_in([&] { waiting.finish(); });
  std::thread([&] { trap_in([&] { failing.finish(); }); }).join();
  trap_in([&] { static_cast<void>(values.read()); });
  CHECK_NOTHROW(device->finish());

  device->create_queue().launch(kernel, 1, values);
  trap_in([&] { device->finish(); });
}

}  // namespace kiln::test
