#include <fmt/format.h>

#include <kiln/backend/declaration.hpp>
#include <kiln/backend/opencl_c.hpp>
#include <map>
#include <spirv_cross/spirv_cross.hpp>

#include "shader_compiler/instructions.hpp"
#include "shader_compiler/reflect_images.hpp"
#include "shader_compiler/steps.hpp"

namespace kiln::spirv {
namespace {

using Variable = spirv_cross::Resource;
using spirv_cross::SPIRType;

Scalar scalar_of(const SPIRType& type) {
  static const std::map<SPIRType::BaseType, Scalar> rows{
      {SPIRType::SByte, Scalar::i8},   {SPIRType::UByte, Scalar::u8},
      {SPIRType::Short, Scalar::i16},  {SPIRType::UShort, Scalar::u16},
      {SPIRType::Int, Scalar::i32},    {SPIRType::UInt, Scalar::u32},
      {SPIRType::Int64, Scalar::i64},  {SPIRType::UInt64, Scalar::u64},
      {SPIRType::Half, Scalar::f16},   {SPIRType::Float, Scalar::f32},
      {SPIRType::Double, Scalar::f64},
  };
  const auto row = rows.find(type.basetype);
  return row != rows.end() && !type.pointer ? row->second : Scalar::none;
}

/// SPIRV-Cross's view of a module, asked about one entry point at a time.
class Reflector : public spirv_cross::Compiler {
 public:
  Reflector(const Words& module, const Target& target) : Compiler(module), target_(target) {}

  Entry describe(const std::string& name, bool alone) {
    set_entry_point(name, spv::ExecutionModelGLCompute);
    // A parameter counts even if unused, wherever the module says whose it is.
    const bool lists_variables = ir.get_spirv_version() >= spirv_1_4;
    const spirv_cross::ShaderResources resources =
        alone || lists_variables ? get_shader_resources()
                                 : get_shader_resources(get_active_interface_variables());
    refuse_other_resources(resources);
    Entry entry{{.name = name, .symbol = name}};
    FieldLists fields;
    add_bindings(entry, fields, resources);
    for (const Variable& block : resources.push_constant_buffers) {
      add_push_constants(entry, fields, block);
    }
    fields.resize(entry.kernel.parameters.size());
    entry.kernel.declaration = backend::Declaration::encode_fields(fields);
    add_group_size(entry);
    if (alone || lists_variables) entry.kernel.local_memory = shared_bytes(lists_variables);
    check_limit(name, "buffers", entry.layout.buffer_bindings(), max_shader_buffers);
    check_limit(name, "bytes of push constants", entry.layout.block_size, target_.push_constants);
    check_limit(name, "bytes of shared memory", entry.kernel.local_memory, target_.local_memory);
    return entry;
  }

 private:
  using FieldLists = std::vector<std::vector<StructField>>;
  static constexpr std::size_t most_fields = 4096;

  static void check_limit(const std::string& name, const char* what, std::uint64_t used,
                          std::uint64_t limit) {
    if (used <= limit) return;
    throw std::runtime_error(
        fmt::format("'{}' has {} {}, and the limit is {}; use fewer", name, used, what, limit));
  }

  static void refuse_other_resources(const spirv_cross::ShaderResources& resources) {
    for (const auto* list : {&resources.acceleration_structures, &resources.atomic_counters}) {
      if (list->empty()) continue;
      throw std::runtime_error(fmt::format(
          "'{}' is no buffer, image or sampler, and Kiln passes nothing else", list->front().name));
    }
  }

  [[nodiscard]] std::uint64_t length_of(const SPIRType& array, std::size_t dimension) const {
    const std::uint32_t length = array.array[dimension];
    if (array.array_size_literal[dimension]) return length;
    try {
      return evaluate_constant_u32(length);
    } catch (const spirv_cross::CompilerError&) {
      return 1;  // It depends on gl_WorkGroupSize, which only a launch gives.
    }
  }

  /// The numbers in a scalar, vector or matrix, or in an array of them.
  [[nodiscard]] std::uint64_t lanes_of(const SPIRType& type) const {
    std::uint64_t lanes = type.vecsize * type.columns;
    for (std::size_t i = 0; i < type.array.size(); ++i) lanes *= length_of(type, i);
    return lanes;
  }

  /// A value that takes `bytes`. With gaps between its numbers, only its size can be checked.
  [[nodiscard]] Parameter value_of(const SPIRType& type, std::uint64_t bytes) const {
    const Scalar scalar = scalar_of(type);
    const auto lanes = static_cast<std::uint32_t>(lanes_of(type));
    const bool dense = bytes == info(scalar).size * lanes || Type::of(scalar, lanes).size == bytes;
    Parameter value{.type = dense ? Type{scalar, lanes, bytes} : Type::structure(bytes)};
    const bool named = type.basetype == SPIRType::Struct && !type.pointer && type.array.empty();
    if (named) value.type_name = get_name(type.self);
    if (value.type_name.empty()) value.type_name = value.type.name();
    return value;
  }

  /// A block of one member points to that member or its elements. Any other has no one type.
  [[nodiscard]] Parameter pointer_to(const SPIRType& block) const {
    Parameter pointer{.type_name = get_name(block.self)};
    if (block.member_types.size() == 1 && type_struct_member_offset(block, 0) == 0) {
      const SPIRType& member = get_type(block.member_types[0]);
      pointer = member.array.empty() ? value_of(member, get_declared_struct_member_size(block, 0))
                                     : value_of(get_type(member.parent_type),
                                                type_struct_member_array_stride(block, 0));
    }
    pointer.kind = ParameterKind::buffer;
    pointer.type_name = (pointer.type_name.empty() ? "void" : pointer.type_name) + "*";
    return pointer;
  }

  void add_fields(std::vector<StructField>& fields, const SPIRType& type,
                  std::uint32_t depth = 0) const {
    if (type.basetype != SPIRType::Struct || type.pointer) return;
    const SPIRType& whole = get_type(type.self);
    for (std::uint32_t i = 0; i < whole.member_types.size() && fields.size() < most_fields; ++i) {
      const SPIRType& member = get_type(whole.member_types[i]);
      const std::uint64_t bytes = get_declared_struct_member_size(whole, i);
      const SPIRType* element = &member;
      while (!element->array.empty() && !element->pointer)
        element = &get_type(element->parent_type);
      const std::uint64_t count = lanes_of(member) / lanes_of(*element);
      if (count == 0 || bytes == 0) continue;
      fields.push_back({get_member_name(whole.self, i), value_of(*element, bytes / count).type,
                        type_struct_member_offset(whole, i), count, depth});
      add_fields(fields, *element, depth + 1);
    }
  }

  /// The fields of a value, or of what `pointer_to` finds in a block.
  [[nodiscard]] std::vector<StructField> fields_of(const SPIRType& type, bool is_block) const {
    std::vector<StructField> fields;
    if (!is_block) {
      if (type.array.empty()) add_fields(fields, type);
    } else if (pointer_to(type).type.known()) {
      const SPIRType& member = get_type(type.member_types[0]);
      return fields_of(member.array.empty() ? member : get_type(member.parent_type), false);
    }
    if (fields.size() >= most_fields) fields.clear();
    return fields;
  }

  /// The name that the shader's code uses for a buffer, or else that of its block.
  [[nodiscard]] std::string name_of(const Variable& buffer) const {
    if (!get_name(buffer.id).empty()) return get_name(buffer.id);
    const bool lone_member = get_type(buffer.base_type_id).member_types.size() == 1;
    return lone_member ? get_member_name(buffer.base_type_id, 0) : get_name(buffer.base_type_id);
  }

  void add_bindings(Entry& entry, FieldLists& fields,
                    const spirv_cross::ShaderResources& resources) const {
    std::map<std::uint32_t, std::pair<Parameter, Slot>> bindings;
    std::map<std::uint32_t, std::vector<StructField>> bound_fields;
    const auto add = [&](const Variable& buffer, Place place) {
      if (!get_type(buffer.type_id).array.empty()) {
        throw std::runtime_error(fmt::format(
            "'{}' is an array of buffers; give each a binding of its own", name_of(buffer)));
      }
      const SPIRType& block = get_type(buffer.base_type_id);
      Parameter parameter = pointer_to(block);
      parameter.name = name_of(buffer);
      const Slot slot{place, get_decoration(buffer.id, spv::DecorationBinding),
                      static_cast<std::uint32_t>(get_declared_struct_size(block)),
                      place == Place::uniform_binding ||
                          get_buffer_block_flags(buffer.id).get(spv::DecorationNonWritable)};
      // Blocks that share a binding are views of one buffer.
      auto& [first, shared] = bindings.try_emplace(slot.position, parameter, slot).first->second;
      if (shared.place != place) refuse_shared_binding(first.name, parameter.name);
      if (first.type != parameter.type) first = {first.name, "void*", ParameterKind::buffer};
      const std::vector<StructField> own = fields_of(block, true);
      auto& agreed = bound_fields.try_emplace(slot.position, own).first->second;
      if (agreed != own || !first.type.known()) agreed.clear();
      shared.bytes = std::max(shared.bytes, slot.bytes);
      shared.read_only &= slot.read_only;
    };
    for (const Variable& buffer : resources.storage_buffers) add(buffer, Place::storage_binding);
    for (const Variable& buffer : resources.uniform_buffers) add(buffer, Place::uniform_binding);
    std::map<std::uint32_t, ShaderImage> images = reflect_images(*this, resources);
    const auto add_images_below = [&](std::uint32_t limit) {
      for (; !images.empty() && images.begin()->first < limit; images.erase(images.begin())) {
        auto& [parameters, binding] = images.begin()->second;
        binding.parameter = entry.kernel.parameters.size();
        entry.layout.images.push_back(binding);
        std::ranges::move(parameters, std::back_inserter(entry.kernel.parameters));
        entry.layout.slots.resize(entry.kernel.parameters.size(), {Place::elsewhere});
      }
    };
    for (const auto& [binding, argument] : bindings) {
      if (images.contains(binding)) {
        refuse_shared_binding(argument.first.name, images[binding].parameters[0].name);
      }
      add_images_below(binding);
      fields.resize(entry.kernel.parameters.size());
      fields.push_back(bound_fields[binding]);
      entry.kernel.parameters.push_back(argument.first);
      entry.layout.slots.push_back(argument.second);
    }
    add_images_below(absent);
  }

  void add_push_constants(Entry& entry, FieldLists& fields, const Variable& constants) const {
    const SPIRType& block = get_type(constants.base_type_id);
    for (std::uint32_t index = 0; index < block.member_types.size(); ++index) {
      const SPIRType& member = get_type(block.member_types[index]);
      const Slot slot{Place::block, type_struct_member_offset(block, index),
                      static_cast<std::uint32_t>(get_declared_struct_member_size(block, index))};
      Parameter parameter = value_of(member, slot.bytes);
      if (member.pointer && member.array.empty()) {
        parameter = member.basetype == SPIRType::Struct
                        ? pointer_to(get_type(member.self))
                        : Parameter{.type_name = "void*", .kind = ParameterKind::buffer};
      }
      const bool points_to_block =
          parameter.kind == ParameterKind::buffer && parameter.type.known();
      fields.resize(entry.kernel.parameters.size());
      fields.push_back(
          fields_of(points_to_block ? get_type(member.self) : member, points_to_block));
      parameter.name = get_member_name(constants.base_type_id, index);
      entry.kernel.parameters.push_back(std::move(parameter));
      entry.layout.slots.push_back(slot);
      entry.layout.block_size = std::max<std::uint64_t>(
          entry.layout.block_size,
          std::min<std::uint64_t>(backend::align_up(slot.position + std::uint64_t{slot.bytes}, 4),
                                  UINT32_MAX));
    }
  }

  void add_group_size(Entry& entry) const {
    std::array<spirv_cross::SpecializationConstant, 3> constants{};
    const std::uint32_t built_in =
        get_work_group_size_specialization_constants(constants[0], constants[1], constants[2]);
    const bool by_id = get_execution_mode_bitset().get(spv::ExecutionModeLocalSizeId);
    KernelLayout& layout = entry.layout;
    for (std::uint32_t axis = 0; axis < 3; ++axis) {
      if (constants[axis].id != 0 && has_decoration(constants[axis].id, spv::DecorationSpecId)) {
        layout.group_constants[axis] = constants[axis].constant_id;
      } else if (constants[axis].id != 0) {
        layout.fixed_group[axis] = evaluate_constant_u32(constants[axis].id);
      } else if (built_in != 0) {
        layout.fixed_group[axis] = get_constant(built_in).scalar(0, axis);
      } else if (by_id) {
        layout.fixed_group[axis] =
            evaluate_constant_u32(get_execution_mode_argument(spv::ExecutionModeLocalSizeId, axis));
      } else {
        layout.fixed_group[axis] = get_execution_mode_argument(spv::ExecutionModeLocalSize, axis);
      }
    }
    if (std::ranges::count(layout.group_constants, absent) == 3) {
      entry.kernel.required_group_size = layout.fixed_group;
    }
  }

  /// The size of a variable with no padding, and with specialisation constants at their defaults.
  [[nodiscard]] std::uint64_t packed_bytes(const SPIRType& type) const {
    std::uint64_t element = type.basetype == SPIRType::Boolean ? 4 : type.width / 8;
    if (type.pointer) return lanes_of(type) * sizeof(std::uint64_t);
    if (type.basetype == SPIRType::Struct) {
      element = 0;
      for (const auto member : type.member_types) element += packed_bytes(get_type(member));
    }
    return lanes_of(type) * element;
  }

  [[nodiscard]] std::uint64_t shared_bytes(bool only_listed) const {
    std::uint64_t separate = 0;
    std::uint64_t overlaid = 0;
    ir.for_each_typed_id<spirv_cross::SPIRVariable>([&](std::uint32_t id, const auto& variable) {
      if (variable.storage != spv::StorageClassWorkgroup) return;
      if (only_listed && !interface_variable_exists_in_entry_point(id)) return;
      const SPIRType& type = get_variable_data_type(variable);
      if (has_decoration(type.self, spv::DecorationBlock)) {
        overlaid = std::max(overlaid, packed_bytes(type));
      } else {
        separate += packed_bytes(type);
      }
    });
    return separate + overlaid;
  }

  const Target& target_;
};

}  // namespace

std::vector<Entry> reflect(const Words& module, const Target& target) {
  Reflector reflector(module, target);
  const auto points = reflector.get_entry_points_and_stages();
  std::vector<Entry> entries;
  for (const spirv_cross::EntryPoint& point : points) {
    if (point.execution_model != spv::ExecutionModelGLCompute) continue;
    entries.push_back(reflector.describe(point.name, points.size() == 1));
  }
  if (entries.empty()) throw std::runtime_error("the module has no compute entry point");
  return entries;
}

}  // namespace kiln::spirv
