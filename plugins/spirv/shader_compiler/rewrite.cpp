#include <spirv_cross/GLSL.std.450.h>

#include <array>
#include <map>
#include <set>

#include "shader_compiler/instructions.hpp"
#include "shader_compiler/steps.hpp"
#include "vulkan/driver_faults.hpp"

namespace kiln::spirv {
namespace {

struct FloatRule {
  std::string_view feature;  ///< Without its width.
  spv::Capability capability;
  spv::ExecutionMode mode;
};

constexpr auto float_rules = std::to_array<FloatRule>({
    {"specials", spv::CapabilitySignedZeroInfNanPreserve,
     spv::ExecutionModeSignedZeroInfNanPreserve},
    {"round_even", spv::CapabilityRoundingModeRTE, spv::ExecutionModeRoundingModeRTE},
    {"denormals", spv::CapabilityDenormPreserve, spv::ExecutionModeDenormPreserve},
});

/// Whether the driver must carry an instruction out as it is written.
bool is_exact(const Instruction& instruction, std::string_view driver) {
  const bool conversions = workaround::drops_conversions(driver);
  if (instruction.op == spv::OpExtInst) {
    const std::uint32_t function = instruction.operands[3];
    return function == GLSLstd450Fma || (conversions && (function == GLSLstd450PackHalf2x16 ||
                                                         function == GLSLstd450UnpackHalf2x16));
  }
  return conversions &&
         (instruction.op == spv::OpConvertFToU || instruction.op == spv::OpConvertFToS ||
          instruction.op == spv::OpConvertSToF || instruction.op == spv::OpConvertUToF ||
          instruction.op == spv::OpFConvert);
}

void forbid_contraction(Instructions& list, std::string_view driver) {
  std::set<std::uint32_t> decorated;
  Instructions added;
  for (const Instruction& instruction : list) {
    const Words& operands = instruction.operands;
    if (instruction.decorates(spv::DecorationNoContraction)) decorated.insert(operands[0]);
    if (is_exact(instruction, driver) && !decorated.contains(operands[1])) {
      added.push_back({spv::OpDecorate, {operands[1], spv::DecorationNoContraction}});
    }
  }
  add_decorations(list, added);
}

}  // namespace

std::uint32_t renumber_bindings(Words& module) {
  using Address = std::pair<std::uint32_t, std::uint32_t>;
  Instructions list = instructions_of(module);
  std::map<std::uint32_t, Address> of_variable;
  for (const Instruction& instruction : list) {
    const Words& operands = instruction.operands;
    if (instruction.op == spv::OpDecorationGroup) {
      throw std::runtime_error(
          "decoration groups are not supported; remove them with spirv-opt --flatten-decorations");
    }
    if (instruction.decorates(spv::DecorationDescriptorSet))
      of_variable[operands[0]].first = operands[2];
    if (instruction.decorates(spv::DecorationBinding))
      of_variable[operands[0]].second = operands[2];
  }
  std::map<Address, std::uint32_t> numbers;
  for (const auto& [variable, address] : of_variable) numbers.emplace(address, 0);
  std::uint32_t count = 0;
  for (auto& [address, number] : numbers) number = count++;

  for (Instruction& instruction : list) {
    Words& operands = instruction.operands;
    if (instruction.decorates(spv::DecorationDescriptorSet)) operands[2] = 0;
    if (instruction.decorates(spv::DecorationBinding))
      operands[2] = numbers[of_variable[operands[0]]];
  }
  set_instructions(module, list);
  return count;
}

void separate_group_sizes(Words& module) {
  Instructions list = instructions_of(module);
  const auto names_size = [](const Instruction& instruction) {
    return instruction.decorates(spv::DecorationBuiltIn) &&
           instruction.operands[2] == spv::BuiltInWorkgroupSize;
  };
  std::set<std::uint32_t> sizes;
  for (const Instruction& instruction : list) {
    if (names_size(instruction)) sizes.insert(instruction.operands[0]);
  }
  if (sizes.size() < 2) return;
  for (const auto& [op, operands] : list) {
    if (op == spv::OpSpecConstantComposite && sizes.contains(operands[1])) {
      throw std::runtime_error(
          "several constants claim to be the WorkgroupSize of every entry point; fix the group "
          "sizes, or compile the parts for Vulkan 1.3, which gives each its own");
    }
  }
  std::erase_if(list, names_size);
  set_instructions(module, list);
}

Features follow_opencl_float_rules(Words& module, std::string_view driver, const Target& target) {
  Instructions list = instructions_of(module);
  const std::uint32_t entry =
      std::ranges::find(list, spv::OpEntryPoint, &Instruction::op)->operands[1];
  std::set<std::uint32_t> widths;
  for (const auto& [op, operands] : list) {
    if (op == spv::OpTypeFloat) widths.insert(operands[1]);
  }

  Features used;
  for (const FloatRule& rule : float_rules) {
    Instructions modes;
    for (const std::uint32_t width : widths) {
      const std::string feature = std::string(rule.feature) + std::to_string(width);
      if (!target.has(feature) || workaround::is_slow_in_mode(driver, feature)) continue;
      used.insert(feature);
      modes.push_back({spv::OpExecutionMode, {entry, rule.mode, width}});
    }
    if (modes.empty()) continue;
    insert_before(list, spv::OpCapability, {{spv::OpCapability, {rule.capability}}});
    insert_before(list, spv::OpExecutionMode, modes);
  }
  forbid_contraction(list, driver);
  set_instructions(module, list);
  return used;
}

}  // namespace kiln::spirv
