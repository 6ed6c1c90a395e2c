#include "kernel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <kiln/backend/opencl_c.hpp>

#include "commands/encoder.hpp"
#include "compiler.hpp"
#include "program.hpp"

namespace kiln::spirv {

Kernel::Kernel(Context& context, const Program& program, const backend::KernelInfo& info)
    : context_(context), program_(program), info_(info), layout_(KernelLayout::decode(info.data)) {
  const std::size_t modules = program.modules().size();
  if (layout_.module >= modules ||
      (layout_.split_module != absent && layout_.split_module >= modules) ||
      layout_.slots.size() != info.parameters.size() || !images_match_parameters()) {
    throw Error(ErrorCode::bad_format, "a stored kernel does not match its SPIR-V binary");
  }
  check_descriptors();
}

bool Kernel::images_match_parameters() const {
  const auto is = [&](std::uint64_t index, ParameterKind kind) {
    return index < parameters().size() && parameters()[index].kind == kind;
  };
  for (std::size_t index = 0; index < layout_.slots.size(); ++index) {
    const Slot& slot = layout_.slots[index];
    const std::size_t least = is(index, ParameterKind::image) ? sizeof(backend::ImageFacts) : 0;
    if (slot.place == Place::block && slot.bytes < least) return false;
  }
  return std::ranges::all_of(layout_.images, [&](const ImageBinding& image) {
    if (image.resource == Resource::sampler) return is(image.parameter, ParameterKind::sampler);
    return is(image.parameter, ParameterKind::image) &&
           (image.resource != Resource::image_and_sampler ||
            is(image.parameter + 1, ParameterKind::sampler));
  });
}

void Kernel::check_descriptors() {
  const VkPhysicalDeviceLimits& limits = context_.limits();
  // Returns whether there is room for one more.
  const auto fit = [&](const char* what, std::int64_t used, std::int64_t limit,
                       const char* remedy) {
    if (used <= limit) return used < limit;
    throw Error(ErrorCode::build_failed,
                fmt::format("'{}' has {} {}, and {} binds at most {}; {}", name(), used, what,
                            context_.physical.info.name, limit, remedy));
  };
  const auto fit_images = [&](const char* what, std::initializer_list<Resource> kinds,
                              std::uint32_t limit) {
    const auto is_counted = [&](Resource kind) { return std::ranges::count(kinds, kind) != 0; };
    fit(what, std::ranges::count_if(layout_.images, is_counted, &ImageBinding::resource), limit,
        "join some into an array, or split the kernel");
  };
  using enum Resource;
  fit_images("images that are sampled", {sampled_image, sampled_texels, image_and_sampler},
             limits.maxPerStageDescriptorSampledImages);
  fit_images("images that are written", {storage_image, storage_texels},
             limits.maxPerStageDescriptorStorageImages);
  fit_images("samplers", {sampler, image_and_sampler}, limits.maxPerStageDescriptorSamplers);

  const char* remedy = "join some, or take buffers as buffer_reference among the push constants";
  const auto count = [&](Place place) {
    return std::ranges::count(layout_.slots, place, &Slot::place);
  };
  const std::uint32_t status = context_.cuts_loops && layout_.status_binding != absent ? 1 : 0;
  fit("buffer blocks", count(Place::storage_binding),
      std::min(limits.maxPerStageDescriptorStorageBuffers, limits.maxDescriptorSetStorageBuffers) -
          status,
      remedy);
  const bool spare_uniform = fit(
      "uniform blocks", count(Place::uniform_binding),
      std::min(limits.maxPerStageDescriptorUniformBuffers, limits.maxDescriptorSetUniformBuffers),
      remedy);
  const bool spare = fit("blocks and images", layout_.buffer_bindings() + layout_.images.size(),
                         limits.maxPerStageResources - status, "join some, or split the kernel");
  if (!spare_uniform || !spare) layout_.split_module = absent;  // Its grid is a uniform block.
}

std::string Kernel::code() const {
  return module_compiler().disassemble(program_.modules()[layout_.module]);
}

bool Kernel::check_launch(const backend::Launch& launch) {
  rehearse_launch(context_, *this, launch);
  return true;
}

const Kernel::Compiled* Kernel::compile(const Shape& shape) {
  const std::scoped_lock lock(mutex_);
  if (const Compiled* found = find(shape)) return found;
  check_group(shape);
  const Words& module = program_.modules()[shape.split ? layout_.split_module : layout_.module];
  try {
    compiled_.push_back({shape, Pipeline(context_, module, info_.symbol, layout_, shape), newest_});
  } catch (const Error& error) {
    if (error.code() == ErrorCode::out_of_memory || error.code() == ErrorCode::device_lost) throw;
    throw Error(ErrorCode::build_failed,
                fmt::format("the driver cannot compile '{}' for groups of {}; smaller groups or "
                            "less shared memory may help ({})",
                            name(), fmt::join(shape.group, " x "), error.what()));
  }
  newest_.store(&compiled_.back(), std::memory_order_release);
  return &compiled_.back();
}

void Kernel::check_group(const Shape& shape) const {
  const auto& constants = layout_.group_constants;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t leader = std::ranges::find(constants, constants[axis]) - constants.begin();
    const std::uint32_t needed =
        constants[axis] == absent ? layout_.fixed_group[axis] : shape.group[leader];
    if (shape.group[axis] == needed) continue;
    throw Error(ErrorCode::invalid_argument,
                fmt::format("cannot launch '{0}' in groups of {1}: the shader makes their size in "
                            "{2} {3}; give a group size that agrees, or give the shader a "
                            "local_size_{2}_id of its own",
                            name(), fmt::join(shape.group, " x "), "xyz"[axis], needed));
  }
}

}  // namespace kiln::spirv
