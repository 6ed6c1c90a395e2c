#include <cstddef>
#include <map>

#include "shader_compiler/instructions.hpp"
#include "shader_compiler/steps.hpp"

namespace kiln::spirv {
namespace {

std::optional<std::uint32_t> grid_offset_of(std::uint32_t built_in) {
  if (built_in == spv::BuiltInGlobalInvocationId) return offsetof(ShaderGrid, first_id);
  if (built_in == spv::BuiltInWorkgroupId) return offsetof(ShaderGrid, first_group);
  if (built_in == spv::BuiltInNumWorkgroups) return offsetof(ShaderGrid, groups);
  return std::nullopt;
}

/// Gives each built-in ID variable a uniform block that holds its field of `ShaderGrid`, and
/// corrects each load of the variable by that field.
class GridReader {
 public:
  GridReader(std::uint32_t binding, Words module) : binding_(binding), module_(std::move(module)) {}

  std::optional<Words> rewrite() && {
    for (const Instruction& instruction : instructions_of(module_)) {
      if (!visit(instruction)) return std::nullopt;
    }
    add_to_interfaces(rewritten_, module_, blocks_);
    add_decorations(rewritten_, decorations_);
    set_instructions(module_, rewritten_);
    return std::move(module_);
  }

 private:
  /// A pointer to a built-in vector, or to one lane of it.
  struct Pointer {
    std::uint32_t offset;
    std::uint32_t vector_type = 0;
    std::uint32_t block_type = 0;
    std::uint32_t block = 0;
    std::uint32_t lane = 0;  ///< The ID of the index; 0 for the whole vector.
  };

  [[nodiscard]] bool tracks(std::uint32_t id) const { return pointers_.contains(id); }

  bool visit(const Instruction& instruction) {
    const auto& [op, operands] = instruction;
    if (op == spv::OpLoad && tracks(operands[2])) {
      load(instruction, pointers_.at(operands[2]));
      return true;
    }
    rewritten_.push_back(instruction);
    switch (op) {
      case spv::OpDecorate:
        if (!instruction.decorates(spv::DecorationBuiltIn)) return true;
        if (const auto offset = grid_offset_of(operands[2])) pointers_[operands[0]] = {*offset};
        return true;
      case spv::OpMemberDecorate:
        return operands[2] != spv::DecorationBuiltIn || !grid_offset_of(operands[3]);
      case spv::OpTypePointer:
        pointees_[operands[0]] = operands[2];
        return true;
      case spv::OpVariable:
        if (tracks(operands[1])) declare_block(pointers_.at(operands[1]), pointees_[operands[0]]);
        return true;
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
      case spv::OpCopyObject:
        if (!tracks(operands[2])) return true;
        pointers_[operands[1]] = pointers_.at(operands[2]);
        if (operands.size() > 3) pointers_[operands[1]].lane = operands[3];
        return true;
      case spv::OpCopyMemory:
        return !tracks(operands[1]);
      case spv::OpFunctionCall:
        return std::ranges::none_of(operands, [&](std::uint32_t id) { return tracks(id); });
      default:
        return true;
    }
  }

  void declare_block(Pointer& built_in, std::uint32_t vector_type) {
    const std::uint32_t type = new_id(module_);
    const std::uint32_t pointer = new_id(module_);
    const std::uint32_t block = new_id(module_);
    built_in = {built_in.offset, vector_type, type, block};
    blocks_.push_back(block);
    rewritten_.push_back({spv::OpTypeStruct, {type, vector_type}});
    rewritten_.push_back({spv::OpTypePointer, {pointer, spv::StorageClassUniform, type}});
    rewritten_.push_back({spv::OpVariable, {pointer, block, spv::StorageClassUniform}});
    decorations_.push_back({spv::OpDecorate, {type, spv::DecorationBlock}});
    decorations_.push_back(
        {spv::OpMemberDecorate, {type, 0, spv::DecorationOffset, built_in.offset}});
    decorations_.push_back({spv::OpDecorate, {block, spv::DecorationDescriptorSet, 0}});
    decorations_.push_back({spv::OpDecorate, {block, spv::DecorationBinding, binding_}});
  }

  void load(const Instruction& original, const Pointer& from) {
    const auto append = [&](spv::Op op, std::uint32_t type, Words operands) {
      return emit(rewritten_, module_, op, type, std::move(operands));
    };
    const std::uint32_t type = original.operands[0];
    const std::uint32_t block = append(spv::OpLoad, from.block_type, {from.block});
    std::uint32_t value = append(spv::OpCompositeExtract, from.vector_type, {block, 0});
    if (from.lane != 0) value = append(spv::OpVectorExtractDynamic, type, {value, from.lane});
    if (from.offset != offsetof(ShaderGrid, groups)) {
      value = append(spv::OpIAdd, type, {value, append(spv::OpLoad, type, {original.operands[2]})});
    }
    rewritten_.push_back({spv::OpCopyObject, {type, original.operands[1], value}});
  }

  std::uint32_t binding_;
  Words module_;
  std::map<std::uint32_t, Pointer> pointers_;
  std::map<std::uint32_t, std::uint32_t> pointees_;
  Words blocks_;
  Instructions decorations_;
  Instructions rewritten_;
};

}  // namespace

std::optional<Words> read_grid_from(std::uint32_t binding, const Words& module) {
  return GridReader(binding, module).rewrite();
}

}  // namespace kiln::spirv
