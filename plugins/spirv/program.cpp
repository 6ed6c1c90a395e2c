#include "program.hpp"

#include <fmt/format.h>

#include <kiln/backend/opencl_c.hpp>

#include "device.hpp"
#include "kernel.hpp"

namespace kiln::spirv {

Program::Program(Device& device, std::string_view binary) : context_(device.context()) {
  const Target& target = context_.physical.target;
  std::vector<Variant> variants = StoredBinary::decode(binary).variants;
  const auto own = std::ranges::find(variants, target.driver, &Variant::driver);
  Variant& variant = own != variants.end() ? *own : variants.front();
  for (const std::string& feature : variant.needs) {
    if (target.has(feature)) continue;
    throw Error(ErrorCode::unsupported,
                fmt::format("the program uses the Vulkan feature {}, which {} lacks; build it from "
                            "source for this device",
                            feature, context_.physical.info.name));
  }
  modules_ = std::move(variant.modules);
  if (!variant.constants.empty()) place_constants(device, variant);
}

void Program::place_constants(Device& device, const Variant& variant) {
  const auto data = backend::ConstantData::decode(variant.constants);
  if (data.bytes.empty()) return;
  const std::uint64_t bytes = backend::align_up(data.bytes.size(), 16);
  constants_ = std::make_unique<Buffer>(context_, bytes + data.spare_bytes, MemoryKind::device);
  std::string placed = data.placed_at(constants_->address());
  placed.resize(bytes);
  device.upload(*constants_, placed);
  has_variables_ = variant.has_variables;
  if (variant.uses_channel) {
    text_ = std::make_shared<ProgramText>(ProgramText{constants(), std::move(placed)});
  }
}

std::unique_ptr<backend::Kernel> Program::create_kernel(const backend::KernelInfo& info) {
  return std::make_unique<Kernel>(context_, *this, info);
}

backend::VariablePlace Program::find_variable(const backend::VariableInfo& info) {
  if (!constants_ || info.offset > constants_->size() ||
      info.bytes > constants_->size() - info.offset) {
    throw Error(ErrorCode::bad_format, "a stored variable lies outside its program's data");
  }
  return {constants_.get(), info.offset};
}

}  // namespace kiln::spirv
