#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <kiln/vectors.hpp>
#include <numeric>

#include "cases.hpp"

namespace kiln::test::images {
namespace {

constexpr std::size_t reads_per_launch = 128;

/// As `how` in reads.cl.
enum class Read : std::int32_t { direct, at_integers, at_floats };

std::vector<Sampler> every_sampler() {
  std::vector<Sampler> all;
  for (const auto unit : {CoordinateUnit::texels, CoordinateUnit::normalized}) {
    for (const auto mode : {Addressing::none, Addressing::clamp_to_edge, Addressing::clamp,
                            Addressing::repeat, Addressing::mirrored_repeat}) {
      if (unit == CoordinateUnit::texels && mode >= Addressing::repeat) continue;
      for (const auto filter : {Filter::nearest, Filter::linear})
        all.emplace_back(mode, filter, unit);
    }
  }
  return all;
}

/// A multiple of a sixteenth of a texel: mostly near the image, and often on a texel's edge.
float random_coordinate(const Sampler& sampler, std::int64_t size, Random& random) {
  const std::int64_t end = 16 * size;
  const bool linear = sampler.filter() == Filter::linear;
  std::int64_t at = between(random, -24, end + 24);
  if (between(random, 0, 7) == 0) at += end * between(random, -40, 40);
  if (between(random, 0, 3) == 0) at &= ~7;
  if (sampler.addressing() == Addressing::none) {
    at = linear ? between(random, 8, end - 8) : between(random, 0, end - 1);
  }
  if (!sampler.normalized()) return at / 16.0;
  // Where division rounds, the texel on either side of an edge would be right.
  if (!linear && at % 16 == 0 && !std::has_single_bit(static_cast<std::uint64_t>(size))) ++at;
  return static_cast<double>(at) / end;
}

std::vector<Coordinates> random_places(const HostImage& host, const Sampler& sampler, Read how,
                                       Random& random) {
  const bool clamps = sampler.addressing() == Addressing::clamp ||
                      sampler.addressing() == Addressing::clamp_to_edge;
  std::vector<Coordinates> places(reads_per_launch);
  for (Coordinates& at : places) {
    for (unsigned axis = 0; axis < host.axes(); ++axis) {
      at[axis] = random_coordinate(sampler, host.size[axis], random);
      if (clamps && between(random, 0, 31) == 0) at[axis] = between(random, -1, 1) * 0x1p17F;
    }
    if (info(host.shape).is_array) {
      const std::int64_t layers = host.size[host.axes()];
      at[host.axes()] = how == Read::direct ? between(random, 0, layers - 1)
                                            : between(random, -8, 4 * layers + 4) / 4.0;
    }
    if (how == Read::at_floats) continue;
    for (float& coordinate : at) coordinate = std::floor(coordinate);
  }
  return places;
}

/// On a texel's very edge in a mirrored copy, NVIDIA's OpenCL takes the texel on the other side.
void avoid_mirrored_edges(const Device& device, const HostImage& host, const Sampler& sampler,
                          std::vector<Coordinates>& places) {
  if (!is_nvidias_opencl(device) || sampler.addressing() != Addressing::mirrored_repeat) return;
  for (Coordinates& at : places) {
    for (unsigned axis = 0; axis < host.axes(); ++axis) at[axis] += 1.0F / 32 / host.size[axis];
  }
}

Buffer<uint4> upload_places(const Device& device, const std::vector<Coordinates>& places,
                            Read how) {
  std::vector<uint4> bits;
  bits.reserve(places.size());
  for (const Coordinates& at : places) {
    const int4 whole{int(at[0]), int(at[1]), int(at[2])};
    bits.push_back(how == Read::at_floats ? std::bit_cast<uint4>(at) : std::bit_cast<uint4>(whole));
  }
  return device.upload(bits);
}

double allowed_error(const HostImage& host, const Sampler& sampler, double expected) {
  if (sampler.filter() == Filter::linear) {
    // The specification sets no bound. Hardware keeps 8 bits of each weight, and of the result.
    const double span = is_floating(host.format.scalar()) ? 2 * brightest : 2;
    return span * (host.axes() + 1) / 256;
  }
  return info(host.format.type).normalized ? std::fabs(expected) * 0x1.8p-23 : 0;
}

/// Reports the first colour that is wrong.
void check_colours(const HostImage& host, const Sampler& sampler,
                   const std::vector<Coordinates>& places, const std::vector<uint4>& colours) {
  std::string fault;
  for (std::size_t i = 0; i < places.size() && fault.empty(); ++i) {
    const Color expected = host.sample(sampler, places[i]);
    Color found;
    bool right = true;
    for (unsigned lane = 0; lane < 4; ++lane) {
      found[lane] = lane_from_bits(host.format, colours[i][lane]);
      right &=
          std::fabs(found[lane] - expected[lane]) <= allowed_error(host, sampler, expected[lane]);
    }
    if (right) continue;
    fault = fmt::format("sampler {:#x} at {} gives {}, not {}", sampler.bits(), places[i], found,
                        expected);
  }
  CHECK_MESSAGE(fault.empty(), fault);
}

int8 facts_of(const HostImage& host) {
  int8 facts{};
  for (unsigned axis = 0; axis < 3; ++axis) {
    facts[axis] = host.size[axis];
    if (host.axes() > 1 && axis < host.axes()) facts[5 + axis] = host.size[axis];
  }
  facts[3] = static_cast<int>(host.format.order);
  facts[4] = static_cast<int>(host.format.type);
  return facts;
}

/// Checks a kernel of forms.cl, which takes `arguments` and then the places and the colours.
template <class... Arguments>
void check_form(const Device& device, const Kernel& kernel, const HostImage& host,
                const Sampler& sampler, const Arguments&... arguments) {
  Random random(sampler.bits());
  auto places = random_places(host, sampler, Read::at_floats, random);
  avoid_mirrored_edges(device, host, sampler, places);
  const auto colours = device.zeros<uint4>(places.size());
  device.queue().launch(kernel, places.size(), arguments...,
                        upload_places(device, places, Read::at_floats).as<float4>(),
                        colours.as<float4>());
  check_colours(host, sampler, places, colours.read());
}

}  // namespace

TEST_CASE("the reference gives the values that are worked out by hand") {
  HostImage row{ImageShape::image1d, {ChannelOrder::r, ChannelType::f32}, {4, 1, 1}};
  for (int x = 0; x < 4; ++x) row.store(x, 0, 10 * (x + 1));
  const auto red = [&](Addressing mode, Filter filter, float s) {
    return row.sample(Sampler(mode, filter, CoordinateUnit::normalized), {s})[0];
  };
  CHECK(red(Addressing::clamp_to_edge, Filter::nearest, 1) == 40);
  CHECK(red(Addressing::repeat, Filter::nearest, -0.125) == 40);
  CHECK(red(Addressing::mirrored_repeat, Filter::nearest, 1.375) == 30);
  CHECK(red(Addressing::clamp, Filter::linear, 0) == 5);
  CHECK(red(Addressing::repeat, Filter::linear, 0) == 25);
  CHECK(red(Addressing::mirrored_repeat, Filter::linear, -0.1875) == 12.5);
  CHECK(row.fetch({4}) == Color{0, 0, 0, 1});
}

TEST_CASE("CUDA and Vulkan have OpenCL 1.2's formats in every shape, and in r and rg too") {
  for_each_device([](const Device& device) {
    if (device.info().backend != "cuda" && device.info().backend != "spirv") {
      return skip("the driver chooses its own formats");
    }
    for (const ImageShapeInfo& shape : image_shapes) {
      const std::vector<SupportedFormat>& formats = device.image_support(shape.shape).formats;
      for (const ChannelOrderInfo& order : channel_orders) {
        for (const ChannelTypeInfo& type : channel_types) {
          if (type.name.starts_with("snorm")) continue;
          if (order.order == ChannelOrder::bgra && type.type != ChannelType::unorm8) continue;
          const ImageFormat format{order.order, type.type};
          const auto row = std::ranges::find(formats, format, &SupportedFormat::format);
          CHECK_MESSAGE((row != formats.end() && row->allows(ImageAccess::read_only) &&
                         row->allows(ImageAccess::write_only)),
                        std::string(shape.name), " of ", format.name());
        }
      }
    }
  });
}

TEST_CASE("reads and queries match the reference, over shapes, formats and samplers") {
  for_each_image_device([](const Device& device) {
    for_each_image(device, ImageAccess::read_only, [&](const HostImage& host, Random& random) {
      if (is_pocl(device) && host.format.channels() < 4) {
        return skip("PoCL can read the alpha that a format lacks as 0");
      }
      const Kernel kernel =
          kernel_of(device, "reads.cl", "read_" + std::string(info(host.shape).name)).value();
      const ImageTriple triple(device, host, ImageAccess::read_only);
      const auto colours = device.allocate<uint4>(reads_per_launch);
      const auto facts = device.zeros<int8>(1);
      const auto check = [&](const Sampler& sampler, Read how) {
        CAPTURE(how);
        std::vector<Coordinates> places = random_places(host, sampler, how, random);
        avoid_mirrored_edges(device, host, sampler, places);
        if (is_pocl(device) && info(host.shape).is_array && how == Read::at_floats) {
          if (sampler.normalized()) return skip("PoCL scales a layer as it does coordinates");
          // It also rounds a layer's tie upwards, not to even.
          for (Coordinates& at : places) at[host.axes()] += 0.125F;
        }
        device.queue().launch(kernel, places.size(), triple.images[0], triple.images[1],
                              triple.images[2], triple.chosen, sampler, how,
                              upload_places(device, places, how), colours, facts);
        check_colours(host, sampler, places, colours.read());
      };
      check(Sampler(Addressing::none), Read::direct);
      CHECK(fmt::format("{}", facts.read()[0].s) == fmt::format("{}", facts_of(host).s));
      if (host.shape == ImageShape::image1d_buffer) return;
      for (const Sampler& sampler : every_sampler()) {
        const bool nearest = sampler.filter() == Filter::nearest;
        if (nearest || !host.format.is_integer()) check(sampler, Read::at_floats);
        if (nearest && !sampler.normalized()) check(sampler, Read::at_integers);
      }
    });
  });
}

TEST_CASE("a sampler reads alike as a constant and as an argument, and through helpers") {
  Random random(1);
  const HostImage first = random_image(ImageShape::image2d, {}, {8, 5, 1}, random);
  const HostImage second = random_image(
      ImageShape::image2d, {ChannelOrder::rgba, ChannelType::unorm8}, {3, 4, 1}, random);
  for_each_image_device([&](const Device& device) {
    const Image a = upload(device, first, ImageAccess::read_only);
    const Image b = upload(device, second, ImageAccess::read_only);
    const Kernel helpers = kernel_of(device, "forms.cl", "helpers").value();
    for (const Sampler& sampler : every_sampler()) {
      check_form(device, helpers, first, sampler, a, b, sampler, 2);
      check_form(device, helpers, second, sampler, a, b, sampler, 3);
    }
    const Sampler unused;
    check_form(device, helpers, first, Sampler(Addressing::clamp, Filter::linear), a, b, unused, 0);
    check_form(device, helpers, second,
               Sampler(Addressing::repeat, Filter::nearest, CoordinateUnit::normalized), a, b,
               unused, 1);
  });
}

TEST_CASE("every literal sampler reads as the reference does") {
  Random random(1);
  const HostImage host = random_image(ImageShape::image2d, {}, {8, 5, 1}, random);
  for_each_image_device([&](const Device& device) {
    if (is_pocl(device) || is_nvidias_opencl(device)) {
      return skip("the driver fails on a choice between many literal samplers");
    }
    const Image image = upload(device, host, ImageAccess::read_only);
    const Kernel kernel = kernel_of(device, "literals.cl", "literals").value();
    for (const Sampler& sampler : every_sampler()) {
      check_form(device, kernel, host, sampler, image, sampler.bits());
    }
  });
}

TEST_CASE(
    "each texel of the widest and the tallest image is read exactly, whichever way is taken") {
  for_each_image_device([](const Device& device) {
    const Kernel kernel = kernel_of(device, "ways.cl", "ways").value();
    const Size3 most = device.image_support().max_size;
    for (const bool tall : {false, true}) {
      const int length = std::min<int>(most[tall ? 1 : 0], 1 << 17);
      const Image image = device.create_image(
          ImageShape::image2d, {ChannelOrder::r, ChannelType::i32},
          tall ? Size3{1, 1U * length, 1} : Size3{1U * length, 1, 1}, ImageAccess::read_only);
      std::vector<int> texels(length);
      std::iota(texels.begin(), texels.end(), 0);
      image.write(texels);
      std::vector<int> expected;
      for (int i = 0; i < length; ++i) {
        const int before = std::max(i - 1, 0);
        const int after = std::min(i + 1, length - 1);
        expected.push_back(std::array{before * 3 + i, after * 5 - i, (after ^ i) + before}[i % 3]);
      }
      const auto found = device.zeros<int>(length);
      device.queue().launch(kernel, length, image, tall ? int2{0, 1} : int2{1, 0}, found);
      CHECK(found.read() == expected);
    }
  });
}

}  // namespace kiln::test::images
