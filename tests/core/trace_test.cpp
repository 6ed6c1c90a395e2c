#include <nlohmann/json.hpp>

#include "test_support.hpp"

namespace kiln::test {

TEST_CASE("a trace is JSON with builds, hits, copies and kernels in order") {
  for_each_device([](const Device& device) {
    const TempFolder folder;
    Source source =
        Source::string("__kernel void traced(__global int* a) { a[get_global_id(0)]++; }");
    source.name("\"odd\\\n\xff é");
    start_trace(folder / "trace.json");
    static_cast<void>(device.build(source));
    const Kernel kernel = device.build(source).kernel(0);
    const auto data = device.upload(std::vector(1 << 16, 1));
    for (int i = 0; i < 3; ++i) device.queue().launch(kernel, data.size(), data);
    CHECK(data.read(0, 1) == std::vector{4});
    stop_trace();

    std::string builds;
    std::string commands;
    double end = 0;
    const auto trace = nlohmann::json::parse(read_file(folder / "trace.json"));
    for (const nlohmann::json& event : trace.at("traceEvents")) {
      const std::string category = event.value("cat", "");
      if (event.at("name") == "\"odd\\\n\uFFFD é")
        builds += event.at("args").value("origin", "") + ' ';
      if (category != "kernel" && category != "copy") continue;
      commands += event.at("name").get<std::string>() + ' ';
      CHECK(event.at("dur") >= 0);
      CHECK(event.at("ts") >= end - 0.01);
      end = event.at("ts").get<double>() + event.at("dur").get<double>();
    }
    CHECK(builds == "compiled memory ");
    CHECK(commands == "write traced traced traced read ");
  });
}

TEST_CASE("a trace shows the commands on images and rectangles, with their bytes") {
  for_each_device([](const Device& device) {
    if (device.image_support().formats.empty()) return skip("the device has no images");
    const TempFolder folder;
    const Image image = device.create_image(ImageShape::image2d, {}, {2, 2});
    const auto buffer = device.allocate<float>(16);
    start_trace(folder / "trace.json");
    image.write(std::vector<float>(16));
    image.copy_to(buffer, {{}, {2, 1}});
    buffer.copy_rectangle_to({{}, 4}, buffer, {{2, 0}, 4}, {1, 2});
    stop_trace();

    std::string commands;
    const auto trace = nlohmann::json::parse(read_file(folder / "trace.json"));
    for (const nlohmann::json& event : trace.at("traceEvents")) {
      if (event.value("cat", "") != "copy") continue;
      commands += event.value("name", "") + ' ' + event.at("args").value("bytes", "") + ", ";
    }
    CHECK(commands == "write image 64, copy from image 32, copy rectangle 8, ");
  });
}

TEST_CASE("a trace shows each command of each replay, also of what was recorded before it") {
  for_each_device([](const Device& device) {
    const TempFolder folder;
    const Program program = device.build(Source::string(R"(
      kernel void add(global int* a) { a[get_global_id(0)] += 1; }
      kernel void twice(global int* a) { a[get_global_id(0)] *= 2; })"));
    const auto data = device.zeros<int>(64);
    const auto copy = device.zeros<int>(64);
    const Recording inner =
        device.record([&](const Queue& queue) { queue.launch(program.kernel("twice"), 32, copy); });
    const Recording outer = device.record([&](const Queue& queue) {
      queue.fill(copy, 0);
      queue.launch(program.kernel("add"), 64, data);
      queue.replay(inner);
      queue.copy(data, copy);
    });
    outer.set(1, "a", data);
    start_trace(folder / "trace.json");
    device.queue().replay(outer, 2);
    stop_trace();
    device.queue().replay(outer);
    CHECK(copy.read(31, 2) == std::vector{14, 3});

    std::string commands;
    std::vector<nlohmann::json> spans;
    const auto trace = nlohmann::json::parse(read_file(folder / "trace.json"));
    for (const nlohmann::json& event : trace.at("traceEvents")) {
      if (!event.contains("dur")) continue;
      commands += event.value("cat", "") + ' ' + event.value("name", "") + ' ' +
                  event.at("args").front().get<std::string>() + ", ";
      spans.push_back(event);
    }
    const std::string once = "copy fill 256, kernel add 64, kernel twice 32, copy copy 256, ";
    REQUIRE(commands == once + once + "replay replay 2, ");
    const auto end_of = [](const nlohmann::json& span) {
      return span.value("ts", 0.0) + span.value("dur", 0.0);
    };
    constexpr double rounding = 10;
    CHECK(spans.back().value("ts", 0.0) <= spans[0].value("ts", 0.0) + rounding);
    CHECK(end_of(spans.back()) >= end_of(spans[7]) - rounding);
  });
}

TEST_CASE("a trace that cannot be written says so") {
  CHECK(error_of([] { start_trace("/nonexistent/trace.json"); }).code() == ErrorCode::io);
}

}  // namespace kiln::test
