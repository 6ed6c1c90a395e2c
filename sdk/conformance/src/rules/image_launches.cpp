#include <utility>

#include "boxes.hpp"

namespace kiln::conformance {
namespace {

constexpr ImageFormat rgba_f32{ChannelOrder::rgba, ChannelType::f32};

/// Each stores at (x, 0) the texel that it samples at (x + by, 0.5).
constexpr const char* shift_in_opencl_c = R"(
kernel void shift(read_only image2d_t from, sampler_t sampler, write_only image2d_t to, float by) {
  const int x = get_global_id(0);
  write_imagef(to, (int2)(x, 0), read_imagef(from, sampler, (float2)(x + by, 0.5f)));
})";
constexpr const char* shift_in_cuda = R"(
extern "C" __global__ void shift(cudaTextureObject_t from, cudaSurfaceObject_t to, float by) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  surf2Dwrite(tex2D<float4>(from, x + by, 0.5f), to, x * sizeof(float4), 0);
})";

/// Says that the rule is skipped if not.
bool can_run_images(std::string_view language) {
  if (device().info().accepts(language)) return has_images();
  skip("the device takes no ." + std::string(language) + " source");
  return false;
}

/// Empty if the device cannot run it.
Kernel shift_kernel(std::string_view language) {
  if (!can_run_images(language)) return {};
  const char* text = language == language::cuda ? shift_in_cuda : shift_in_opencl_c;
  return device().build(Source::string(text, "shift." + std::string(language))).kernel(0);
}

Image row_image(ImageAccess access = ImageAccess::read_write) {
  Image image = device().create_image(ImageShape::image2d, rgba_f32, 4, access);
  for (int x = 0; x < 4; ++x) image.fill({4.0 * (x + 1)}, {x, 1});
  return image;
}

std::vector<float> reds_of(const Image& image) {
  std::vector<float> reds;
  for (const auto& texel : image.read<std::array<float, 4>>()) reds.push_back(texel[0]);
  return reds;
}

void check_samplers(const std::function<void(Sampler, float, const Image&)>& shift) {
  const auto shifted = [&](Sampler sampler, float by) {
    const Image to = row_image(ImageAccess::write_only);
    shift(sampler, by, to);
    return reds_of(to);
  };
  CHECK_SAME(shifted(Sampler(), 1.5F), {8, 12, 16, 16});
  CHECK_SAME(shifted(Sampler(Addressing::clamp), 1.5F), {8, 12, 16, 0});
  CHECK_SAME(shifted(Sampler(Addressing::clamp_to_edge, Filter::linear), 1), {6, 10, 14, 16});
  constexpr auto unit = CoordinateUnit::normalized;
  CHECK_SAME(shifted(Sampler(Addressing::repeat, Filter::nearest, unit), 0.375F), {8, 8, 8, 8});
  CHECK_SAME(shifted(Sampler(Addressing::mirrored_repeat, Filter::nearest, unit), 0.375F),
             {8, 12, 8, 12});
}

}  // namespace

TEST_CASE("images: a recorded launch takes other images and samplers, and pinned transfers") {
  const Kernel shift = shift_kernel(language::opencl_c);
  if (!shift) return;
  const Image from = device().create_image(ImageShape::image2d, rgba_f32, 4);
  const auto texels = device().allocate_host<std::array<float, 4>>(4);
  for (int x = 0; x < 4; ++x) texels[x] = {4.0F * static_cast<float>(x + 1)};
  const Recording recording = device().record([&](const Queue& queue) {
    queue.write_image_async(from, texels);
    queue.launch(shift, 4, from, Sampler(), row_image(), 0.0F);
  });
  CHECK_REFUSED(recording.set("to", row_image(ImageAccess::read_only)), invalid_argument,
                {"read_only"});
  CHECK_REFUSED(recording.set("sampler", Sampler(Addressing::repeat)), invalid_argument,
                {"normalised"});
  check_samplers([&](Sampler sampler, float by, const Image& to) {
    recording.update({{0, 1, sampler}, {0, 2, to}, {0, 3, by}});
    device().queue().replay(recording);
  });
}

TEST_CASE("images: an OpenCL C kernel reads through a sampler, and writes") {
  const Kernel shift = shift_kernel(language::opencl_c);
  if (!shift) return;
  CHECK(shift.parameters()[0].kind == ParameterKind::image);
  CHECK(shift.parameters()[1].kind == ParameterKind::sampler);
  CHECK(shift.parameters()[2].type_name == "write_only image2d_t");
  const Image from = row_image(ImageAccess::read_only);
  check_samplers([&](Sampler sampler, float by, const Image& to) {
    device().queue().launch(shift, 4, from, sampler, to, by);
  });
}

TEST_CASE("images: a CUDA C++ kernel takes texture and surface objects") {
  const Kernel shift = shift_kernel(language::cuda);
  if (!shift) return;
  const Image from = row_image(ImageAccess::read_only);
  check_samplers([&](Sampler sampler, float by, const Image& to) {
    device().queue().launch(shift, 4, texture(from, sampler), surface(to), by);
  });
}

TEST_CASE("images: a kernel sees one on a buffer from the start of its view") {
  if (!can_run_images(language::opencl_c)) return;
  const Program program = device().build(Source::string(R"(
    kernel void first(read_only image1d_buffer_t from, global float* out) {
      if (get_image_channel_order(from) != CLK_RGBA) return;
      if (get_image_channel_data_type(from) != CLK_FLOAT) return;
      *out = read_imagef(from, 0).x + 100 * get_image_width(from);
    })"));
  const std::size_t second =
      std::max<std::size_t>(device().image_support(ImageShape::image1d_buffer).buffer_alignment,
                            16) /
      4;
  const auto texels = device().zeros<float>(second + 8);
  const auto out = device().zeros<float>(1);
  for (const std::size_t start : {std::size_t{0}, second}) {
    Image image;
    try {
      image = device().create_image(texels.view(start, 8), rgba_f32);
    } catch (const Error& error) {
      if (start == 0 || error.code() != ErrorCode::unsupported) throw;
      return skip(error.what());
    }
    device().queue().fill(texels.view(start, 1), start == 0 ? 3 : 5);
    device().queue().launch(program.kernel(0), 1, std::exchange(image, {}), out);
    CHECK_SAME(out.read(), {start == 0 ? 203.0F : 205.0F});
  }
}

TEST_CASE("images: launches on them keep their order, in a recording too") {
  const Kernel shift = shift_kernel(language::opencl_c);
  if (!shift) return;
  const Image tick = row_image();
  const Recording step = device().record([&](const Queue& queue) {
    const Image tock = row_image();
    queue.launch(shift, 4, tick, Sampler(Addressing::clamp), tock, 1.5F);
    queue.fill_image(tock, {1}, {3, 1});
    queue.launch(shift, 4, tock, Sampler(), tick, 0.5F);
  });
  device().trim_pool();
  device().create_queue().replay(step, 2);
  CHECK_SAME(reds_of(tick), {12, 16, 1, 1});
}

TEST_CASE("images: a launch checks their kind, shape, access and device") {
  const Kernel shift = shift_kernel(language::opencl_c);
  if (!shift) return;
  const Image image = row_image();
  const auto launch = [&](const auto& from, const auto& sampler, const auto& to) {
    device().queue().launch(shift, 4, from, sampler, to, 0.5F);
  };
  const Sampler usual;
  CHECK_REFUSED(launch(device().zeros<float>(16), usual, image), invalid_argument,
                {"parameter 0", "a buffer", "kiln::Image"});
  CHECK_REFUSED(launch(image, 0x12U, image), invalid_argument, {"parameter 1", "kiln::Sampler"});
  CHECK_REFUSED(launch(image, image, image), invalid_argument, {"an image", "kiln::Sampler"});
  CHECK_REFUSED(launch(Image(), usual, image), invalid_argument, {"empty"});
  CHECK_REFUSED(launch(texture(image), usual, image), invalid_argument, {"CUDA C++"});
  CHECK_REFUSED(launch(device().create_image(ImageShape::image1d, rgba_f32, 4), usual, image),
                invalid_argument, {"image1d_t", "pass an image2d_t"});
  CHECK_REFUSED(launch(row_image(ImageAccess::write_only), usual, image), invalid_argument,
                {"parameter 0", "created write_only"});
  CHECK_REFUSED(launch(image, usual, row_image(ImageAccess::read_only)), invalid_argument,
                {"parameter 2", "created read_only"});
  CHECK_REFUSED(launch(image, Sampler(Addressing::repeat), image), invalid_argument,
                {"normalised"});
  CHECK_REFUSED(launch(image, Sampler::from_bits(2), image), invalid_argument, {"one filter"});
  if (subject().other_selector.empty()) return;
  const Device other = open_device(subject().other_selector);
  if (other.image_support().formats.empty()) return;
  CHECK_REFUSED(launch(other.create_image(ImageShape::image2d, rgba_f32, 4), usual, image),
                invalid_argument, {"another device"});
}

}  // namespace kiln::conformance
