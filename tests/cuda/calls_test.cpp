// What the plugin asks of the driver, seen by a stand-in for it. No kernel runs.
#include <kiln/backend/checks.hpp>
#include <kiln/backend/ptx.hpp>
#include <numeric>
#include <random>

#include "fake_driver/fake_driver.hpp"
#include "test_support.hpp"

namespace kiln::test {
namespace {

constexpr ImageFormat counts{ChannelOrder::r, ChannelType::u32};

Device fake_gpu() {
  Device device = open_device("cuda");
  REQUIRE(device.info().name == "Fake");
  return device;
}

/// Plays the part of every kernel while it lives.
struct KernelBody {
  explicit KernelBody(std::function<void(const fake::Launch&)> body) {
    fake::kernel_body() = std::move(body);
  }
  KernelBody(const KernelBody&) = delete;
  KernelBody& operator=(const KernelBody&) = delete;
  ~KernelBody() { fake::kernel_body() = nullptr; }
};

const fake::Texture& texture_at(std::uint64_t handle) {
  return *reinterpret_cast<const fake::Texture*>(handle);
}

/// An image, and the texels that it should hold.
struct Mirrored {
  Image image;
  std::vector<std::uint32_t> texels;

  std::uint32_t& at(const Size3& origin, const Size3& size, std::size_t index) {
    const std::size_t row = index / size[0];
    return texels.at(((origin[2] + row / size[1]) * image.height() + origin[1] + row % size[1]) *
                         image.width() +
                     origin[0] + index % size[0]);
  }
};

}  // namespace

TEST_CASE("ordinary memory is staged, and what another library has pinned is not") {
  const Device device = fake_gpu();
  std::vector<std::uint32_t> numbers(8 << 20);
  std::iota(numbers.begin(), numbers.end(), 0);
  const fake::HostCopies& copies = fake::host_copies() = {};
  const auto buffer = device.upload(numbers);
  CHECK(copies.pinned == 8);

  void* foreign = nullptr;
  REQUIRE(cuMemHostAlloc(&foreign, buffer.size_bytes(), 0) == CUDA_SUCCESS);
  const std::span back(static_cast<std::uint32_t*>(foreign), numbers.size());
  buffer.read_into(0, back);
  CHECK(copies.pinned == 9);
  CHECK(copies.ordinary == 0);
  CHECK(std::ranges::equal(back, numbers));
  cuMemFreeHost(foreign);
}

TEST_CASE("regions move between images of any two shapes, also in a recording") {
  const Device device = fake_gpu();
  std::vector<Mirrored> images;
  for (const ImageShapeInfo& shape : image_shapes) {
    if (shape.shape == ImageShape::image1d_buffer) continue;
    const Size3 size{7, shape.coordinates > 1 ? 5U : 1U, shape.coordinates > 2 ? 3U : 1U};
    Mirrored& made = images.emplace_back(device.create_image(shape.shape, counts, size));
    made.texels.resize(size[0] * size[1] * size[2]);
    std::iota(made.texels.begin(), made.texels.end(), 1000 * images.size());
    made.image.write(made.texels);
  }
  std::mt19937 random(1);
  for (int round = 0; round < 400; ++round) {
    Mirrored& from = images[round % images.size()];
    Mirrored& to = images[round / images.size() % images.size()];
    if (&from == &to) continue;
    Size3 size{}, source{}, target{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      size[axis] = 1 + random() % std::min(from.image.size()[axis], to.image.size()[axis]);
      source[axis] = random() % (from.image.size()[axis] - size[axis] + 1);
      target[axis] = random() % (to.image.size()[axis] - size[axis] + 1);
    }
    const std::size_t count = size[0] * size[1] * size[2];
    const auto staged = device.zeros<std::uint32_t>(count);
    const auto issue = [&](const Queue& queue) {
      if (round % 3 == 0) return queue.copy_image(from.image, to.image, {source, size}, target);
      queue.copy_from_image(from.image, staged, {source, size});
      queue.copy_to_image(staged, to.image, {target, size});
    };
    if (round % 2 == 0) {
      issue(device.queue());
    } else {
      device.queue().replay(device.record(issue));
    }
    for (std::size_t i = 0; i < count; ++i) to.at(target, size, i) = from.at(source, size, i);
    CAPTURE(round);
    REQUIRE(to.image.read<std::uint32_t>() == to.texels);
  }
}

TEST_CASE("rectangles keep their pitches, on the host and in buffers") {
  const Device device = fake_gpu();
  std::vector<std::uint32_t> numbers(24);
  std::iota(numbers.begin(), numbers.end(), 0);
  const Placement inner{{1, 1, 0}, 4, 12};
  const std::vector<std::uint32_t> expected{5, 6, 9, 10, 17, 18, 21, 22};

  const auto packed = device.zeros<std::uint32_t>(8);
  device.queue().copy_rectangle(device.upload(numbers), inner, packed, {}, {2, 2, 2});
  CHECK(packed.read() == expected);
  const Image volume = device.create_image(ImageShape::image3d, counts, {2, 2, 2});
  volume.write(numbers, {}, inner);
  CHECK(volume.read<std::uint32_t>() == expected);
  const Image layers = device.create_image(ImageShape::image1d_array, counts, {2, 2});
  layers.write(numbers, {}, inner);
  CHECK(layers.read<std::uint32_t>() == std::vector<std::uint32_t>{5, 6, 9, 10});

  // The driver takes no pitch of 2 GiB.
  layers.write(numbers, {{0, 1}, {2, 1}}, {{3, 0}, 1U << 30});
  CHECK(layers.read<std::uint32_t>() == std::vector<std::uint32_t>{5, 6, 3, 4});
}

TEST_CASE("an OpenCL C kernel gets an image's facts and objects, which end with the image") {
  const Device device = fake_gpu();
  const Kernel kernel =
      device
          .build(Source::string(
              "kernel void k(read_only image1d_array_t image, sampler_t sampler) {}", "k.cl"))
          .kernel("k");
  const Sampler sampler(Addressing::repeat, Filter::linear, CoordinateUnit::normalized);
  backend::PtxImage given{};
  const KernelBody body([&](const fake::Launch& launch) {
    given = launch.parameter<backend::PtxImage>(0);
    CHECK(launch.parameter<std::uint32_t>(1) == sampler.bits());
  });
  {
    const Image image = device.create_image(ImageShape::image1d_array,
                                            {ChannelOrder::bgra, ChannelType::unorm8}, {9, 4});
    device.queue().launch(kernel, 1, image, sampler);
    CHECK(given.facts.size == std::array{9U, 1U, 4U});
    CHECK(given.facts.format == 0x10B610D2);
    CHECK(std::pair(given.channels, given.channel_bytes) == std::pair(4U, 1U));
    const auto& array = reinterpret_cast<const fake::Array*>(given.surface)->descriptor;
    CHECK(Size3{array.Width, array.Height, array.Depth} == Size3{9, 0, 4});
    CHECK(texture_at(given.exact).sampling.flags == 0);
    CHECK(texture_at(given.exact).sampling.filterMode == CU_TR_FILTER_MODE_POINT);
    const std::array modes{CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_BORDER,
                           CU_TR_ADDRESS_MODE_WRAP, CU_TR_ADDRESS_MODE_MIRROR};
    for (std::size_t i = 0; i < modes.size(); ++i) {
      const CUDA_TEXTURE_DESC& sampling = texture_at(given.filtered.at(i)).sampling;
      CHECK(sampling.addressMode[2] == modes.at(i));
      CHECK(sampling.filterMode == CU_TR_FILTER_MODE_LINEAR);
      CHECK(sampling.flags == CU_TRSF_NORMALIZED_COORDINATES);
    }
  }
  device.trim_pool();
  CHECK(fake::live_image_objects() == 0);

  for (const SupportedFormat& supported : device.image_support().formats) {
    const ImageFormat& format = supported.format;
    CAPTURE(format.name());
    const Image image = device.create_image(ImageShape::image1d_array, format, {2, 2});
    device.queue().launch(kernel, 1, image, sampler);
    CHECK(reinterpret_cast<const fake::Array*>(given.surface)->texel_bytes == format.texel_bytes());
    CHECK((texture_at(given.exact).sampling.flags == CU_TRSF_READ_AS_INTEGER) ==
          format.is_integer());
  }
}

TEST_CASE("a CUDA C++ kernel gets texture and surface objects, or a reason why not") {
  const Device device = fake_gpu();
  const Program program = device.build(Source::file(data_path("cuda/textures.cu")));
  const Kernel blur = program.kernel("blur");
  const Image floats = device.create_image(ImageShape::image2d, {ChannelOrder::r}, {4, 2});
  std::array<std::uint64_t, 2> given{};
  const KernelBody body([&](const fake::Launch& launch) {
    given = {launch.parameter<std::uint64_t>(0), launch.parameter<std::uint64_t>(1)};
  });
  const Sampler linear(Addressing::clamp, Filter::linear);
  device.queue().launch(blur, 1, texture(floats, linear), floats);
  CHECK(texture_at(given[0]).sampling.filterMode == CU_TR_FILTER_MODE_LINEAR);
  CHECK(texture_at(given[0]).sampling.addressMode[0] == CU_TR_ADDRESS_MODE_BORDER);
  CHECK(reinterpret_cast<std::uint64_t>(texture_at(given[0]).resource.res.array.hArray) ==
        given[1]);
  device.queue().launch(blur, 1, std::uint64_t{7}, std::uint64_t{8});
  CHECK(given == std::array<std::uint64_t, 2>{7, 8});

  const auto texels = device.zeros<std::uint32_t>(256);
  const Image on_buffer = device.create_image(texels.view(128, 16), counts);
  device.queue().launch(blur, 1, on_buffer, floats);
  CHECK(texture_at(given[0]).resource.res.linear.devPtr == texels.native_handle() + 512);
  CHECK(texture_at(given[0]).resource.res.linear.sizeInBytes == 64);

  const auto refusal = [&](const Argument& from, const Argument& to) -> std::string {
    return error_of([&] { device.queue().launch(blur, 1, from, to); }).what();
  };
  const Sampler normalized(Addressing::repeat, Filter::nearest, CoordinateUnit::normalized);
  CHECK_CONTAINS(refusal(texture(on_buffer, normalized), floats), "neither a filter");
  CHECK_CONTAINS(refusal(floats, on_buffer), "no surface");
}

TEST_CASE("a variable's buffer is the module's memory") {
  const Device device = fake_gpu();
  const Program cuda = device.build(Source::file(data_path("cuda/variables.cu")));
  CHECK(cuda.variable_names() == std::vector<std::string>{"cell", "corners", "filter::bias",
                                                          "filter::weights", "flags", "launches",
                                                          "source"});
  CHECK(cuda.variable<float>("filter::bias").read() == std::vector{0.5F});
  CHECK(cuda.variable<std::uint8_t>("flags").size() == 16);
  cuda.variable<int>("launches").fill(8);
  const KernelBody body(
      [](const fake::Launch& launch) { ++*static_cast<int*>(launch.variable("launches")); });
  device.queue().launch(cuda.kernel("apply"), 1, nullptr);
  CHECK(cuda.variable<int>("launches").read() == std::vector{9});

  const Program opencl = device.build(
      Source::string("global int3 größe = (int3)(1, 2, 3); global short unused[2] = {4, 5};"
                     "kernel void k(void) { ++größe.x; }",
                     "k.cl")
          .option("-cl-std=CL3.0"));
  CHECK(opencl.variable("größe").size_bytes() == 16);
  CHECK(opencl.variable<short>("unused").read() == std::vector<short>{4, 5});
}

TEST_CASE("a reported trap fails the next wait, once, with its file and line") {
  const Device device = fake_gpu();
  const Kernel kernel =
      device
          .build(Source::string(
              "kernel void k(global int* x) {\n#line 70 \"checks.h\"\nif (*x) __builtin_trap(); }",
              "k.cl"))
          .kernel("k");
  const KernelBody body([](const fake::Launch& launch) {
    **static_cast<backend::PtxTrap**>(launch.variable(backend::ptx_trap_report)) = {70, 1};
  });
  const auto x = device.zeros<int>(1);
  const Queue queue = device.queue();
  const auto launch = [&](const Queue& on) { on.launch(kernel, 1, x); };
  const Recording recording = device.record(launch);
  const std::vector<std::function<void()>> ways{[&] { launch(queue), queue.finish(); },
                                                [&] { launch(queue), queue.mark().wait(); },
                                                [&] { launch(queue), static_cast<void>(x.read()); },
                                                [&] { queue.replay(recording), queue.finish(); }};
  for (const auto& way : ways) {
    const Error error = error_of(way);
    CHECK(error.code() == ErrorCode::execution_failed);
    CHECK_CONTAINS(error.what(), "checks.h:70");
    CHECK_NOTHROW(queue.finish());
  }
}

TEST_CASE("a change updates the nodes of its launch, in the one graph that holds transfers too") {
  const Device device = fake_gpu();
  const Kernel kernel =
      device.build(Source::string("kernel void k(global int* x, int n) { *x = *x * 10 + n; }"))
          .kernel("k");
  const KernelBody body([](const fake::Launch& launch) {
    int& x = *launch.parameter<int*>(0);
    x = x * 10 + launch.parameter<int>(1);
  });
  const auto x = device.zeros<int>(4);
  const auto y = device.zeros<int>(4);
  const HostBuffer<int> host = device.allocate_host<int>(4);
  fake::GraphCalls& calls = fake::graph_calls() = {};
  const Recording recording = device.record([&](const Queue& queue) {
    queue.write_async(x, host);
    queue.launch(kernel, 0, x, 9);
    queue.launch(kernel, Range(1, 65536).group(1, 1), x, 1);  // Too many groups for one node.
    for (const int n : {2, 3, 4}) queue.launch(kernel, 1, x, n);
    queue.read_async(x, host);
  });
  const auto replayed = [&](int times = 1) {
    for (; times > 0; --times) {
      host[0] = 7;
      device.queue().replay(recording);
      device.finish();
    }
    return host[0];
  };
  CHECK(replayed() == 711234);
  recording.set(3, "n", 8);
  CHECK(replayed() == 711284);
  recording.set(1, "n", 5);
  CHECK(replayed() == 755284);
  recording.set(2, "x", y);
  CHECK(replayed() == 75584);
  CHECK(std::array{calls.instantiated, calls.updated_nodes, calls.launched} == std::array{1, 4, 4});

  const auto odd = device.wrap_buffer<int>(y.native_handle() + 4, 1);
  CHECK_CONTAINS(error_of([&] { recording.update({{1, 1, 0}, {2, 0, odd}}); }).what(), "alignment");
  recording.set(2, "x", x);
  CHECK(replayed() == 755284);

  SUBCASE("transfers that change leave the graph, and the launches stay in one") {
    recording.swap_buffers(x, y);
    CHECK(replayed(4) == 755284);
    CHECK(y.read()[0] == 755284);
    calls = {};
    recording.swap_buffers(x, y);
    CHECK(replayed() == 755284);
    CHECK(std::array{calls.instantiated, calls.updated_nodes, calls.launched} ==
          std::array{0, 5, 1});
  }
  SUBCASE("a driver that refuses an update gets the launch again") {
    calls.refuses_updates = true;
    recording.set(4, "n", 0);
    calls.refuses_updates = false;
    CHECK(replayed(5) == 755280);
  }
  SUBCASE("graphs that wait to be destroyed are bounded") {
    calls = {.refuses_updates = true};
    for (int turn = 0; turn < 100; ++turn) {
      recording.set(4, "n", turn % 10);
      device.queue().replay(recording, 256);
    }
    calls.refuses_updates = false;
    CHECK(calls.instantiated <= 64);
    CHECK(replayed() == 755289);
  }
}

TEST_CASE("a checked kernel gets a clean report and its buffer's length, and fits any group") {
  const Device device = fake_gpu();
  const Kernel kernel =
      device.build(Source::string("kernel void k(global int* x, int i) { x[i] = 1; }").check())
          .kernel("k");
  CHECK_CONTAINS(kernel.code(), ".maxntid 1024");
  const KernelBody body([](const fake::Launch& launch) {
    backend::CheckFault& fault = launch.parameter<backend::CheckReport*>(2)->faults[0];
    CHECK(fault.key == 0);
    CHECK(launch.parameter<std::uint64_t>(3) == 12);
    if (launch.parameter<int>(1) == 3) fault = {.key = 1, .work_items = 5, .id = {9, 8, 7}};
  });
  const auto x = device.zeros<int>(8).view(4, 3);
  const Queue queue = device.queue();
  queue.replay(device.record([&](const Queue& on) { on.launch(kernel, 1, x, 2); }), 1100);
  queue.finish();
  queue.launch(kernel, 1, x, 3);
  const std::string message = error_of([&] { queue.mark().wait(); }).what();
  CHECK_CONTAINS(message, "work-item (9, 8, 7) of 'k'");
  CHECK_CONTAINS(message, "4 more work-items");
  queue.finish();
}

}  // namespace kiln::test
