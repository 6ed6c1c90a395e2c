#pragma once

#include <random>

#include "reference.hpp"
#include "test_support.hpp"

// The images that are tried, and the kernels of tests/data/images that try them.
namespace kiln::test::images {

using Random = std::mt19937;

/// From `least` to `most`. Not a standard distribution: those differ between libraries.
std::int64_t between(Random& random, std::int64_t least, std::int64_t most);

/// The largest magnitude in an image of floats or halves.
inline constexpr double brightest = 4;

/// Random texels, with the ends of the channels' range among them.
HostImage random_image(ImageShape shape, const ImageFormat& format, const Size3& size,
                       Random& random);

Image upload(const Device& device, const HostImage& host, ImageAccess access);

// Their faults are in docs/drivers.md.
inline bool is_nvidias_opencl(const Device& device) {
  return device.info().backend == "opencl" && device.info().driver.starts_with("NVIDIA CUDA");
}
inline bool is_pocl(const Device& device) {
  return device.info().driver.starts_with("Portable Computing Language");
}

/// Calls `body` for each device that has images.
void for_each_image_device(const std::function<void(const Device&)>& body);

/// Calls `body` with a random image for pairs of a shape and a format that allow `access`. Each
/// format meets one shape, since lavapipe compiles a kernel again for each; or all, if
/// `thorough()`.
void for_each_image(const Device& device, ImageAccess access,
                    const std::function<void(const HostImage&, Random&)>& body);

/// A kernel of a file in tests/data/images. Empty, after a skip, if its `#if` left it out.
std::optional<Kernel> kernel_of(const Device& device, const std::string& file,
                                const std::string& name, const std::string& option = "-w");

/// What a sweep's kernel takes: an image for each of `read_imagef`, `read_imagei` and
/// `read_imageui`, and which of them is meant. One kernel then serves every format of a shape.
struct ImageTriple {
  ImageTriple(const Device& device, const HostImage& host, ImageAccess access);

  int chosen;
  std::array<Image, 3> images;
};

/// A lane of a colour as a kernel holds it, from its bits and back.
double lane_from_bits(const ImageFormat& format, std::uint32_t bits);
std::uint32_t lane_to_bits(const ImageFormat& format, double lane);

}  // namespace kiln::test::images
