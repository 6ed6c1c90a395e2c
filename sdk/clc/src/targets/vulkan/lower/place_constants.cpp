#include "passes/constant_bytes.hpp"
#include "passes/passes.hpp"
#include "targets/vulkan/legalise/passes.hpp"
#include "targets/vulkan/lower/passes.hpp"
#include "targets/vulkan/memory.hpp"
#include "targets/vulkan/operations.hpp"

#include <kiln/backend/opencl_c.hpp>

#include <cstring>

namespace kiln::clc::vulkan {

using namespace llvm;

namespace {

/// Lays variables out as they are asked for, so that unused tables take no room.
class ConstantLayout {
 public:
  explicit ConstantLayout(const DataLayout& layout) : layout_(layout) {}

  std::uint64_t offset_of(GlobalVariable& variable) {
    if (const auto known = offsets_.find(&variable); known != offsets_.end()) return known->second;
    if (!variable.hasInitializer()) refuse(variable, "is declared but never defined");
    const std::uint64_t offset = alignTo(data_.bytes.size(), layout_.getPreferredAlign(&variable));
    const ConstantBytes value = bytes_of(*variable.getInitializer(), layout_);
    data_.bytes.resize(offset);
    data_.bytes += value.bytes;
    offsets_[&variable] = offset;
    for (const auto& address : value.addresses) {
      write_pointer(*address.value, offset + address.offset, variable);
    }
    return offset;
  }

  /// Places a variable that needs no value after all the others.
  void place_last(const GlobalVariable& variable) {
    data_.bytes.resize(alignTo(data_.bytes.size(), variable.getAlign().valueOrOne()));
    offsets_[&variable] = data_.bytes.size();
    data_.spare_bytes = layout_.getTypeAllocSize(variable.getValueType());
  }

  [[nodiscard]] std::string encode() const { return offsets_.empty() ? "" : data_.encode(); }

 private:
  [[noreturn]] static void refuse(const GlobalVariable& variable, const std::string& reason) {
    StringRef name = variable.getName();
    name.consume_front(user_prefix);
    throw BuildError("error: '" + name.str() + "' " + reason + "\n");
  }

  void write_pointer(Constant& value, std::uint64_t offset, const GlobalVariable& owner) {
    APInt position(64, 0);
    GlobalVariable* target = nullptr;
    if (value.getType()->isPointerTy() &&
        value.getType()->getPointerAddressSpace() != local_space) {
      target = dyn_cast<GlobalVariable>(
          value.stripAndAccumulateConstantOffsets(layout_, position, true));
    }
    if (target == nullptr) refuse(owner, "has an initialiser that is not supported on Vulkan");
    const std::uint64_t pointer = position.getZExtValue() + offset_of(*target);
    std::memcpy(&data_.bytes[offset], &pointer, sizeof pointer);
    data_.pointers.push_back(offset);
  }

  const DataLayout& layout_;
  backend::ConstantData data_;
  DenseMap<const GlobalVariable*, std::uint64_t> offsets_;
};

bool points_into_local_memory(const Value* initialiser) {
  if (const auto* variable = dyn_cast<GlobalVariable>(initialiser)) {
    return variable->getAddressSpace() == local_space;
  }
  return any_of(cast<Constant>(initialiser)->operands(), points_into_local_memory);
}

/// Clang keeps the initialiser of a private struct as a constant even if it holds local pointers,
/// whose values depend on the kernel. Returns null for any other variable.
Value* rebuild_in(Function& kernel, GlobalVariable& variable) {
  if (!variable.hasInitializer() || !points_into_local_memory(variable.getInitializer()) ||
      (variable.getAddressSpace() != private_space && !is_only_accessed(variable, Uses::reads))) {
    return nullptr;
  }
  Builder builder(start_of(kernel));
  AllocaInst* copy = builder.CreateAlloca(variable.getValueType());
  copy->setAlignment(kernel.getDataLayout().getPreferredAlign(&variable));
  builder.CreateAlignedStore(variable.getInitializer(), copy, copy->getAlign());
  return builder.CreateAddrSpaceCast(copy, variable.getType());
}

Value* address_in(Function& kernel, const GlobalVariable& variable, std::uint64_t offset) {
  Builder builder(start_of(kernel));
  const bool is_private = variable.getAddressSpace() == private_space;
  Value* start =
      builder.CreateIntToPtr(emit(builder, Op::constants_address, builder.getInt64Ty()),
                             is_private ? builder.getPtrTy(constant_space) : variable.getType());
  Value* address = builder.CreatePtrAdd(start, builder.getInt64(offset));
  if (!is_private) return address;
  // The optimiser's own tables, and private arrays that it found to be constant.
  const DataLayout& layout = kernel.getDataLayout();
  return private_view(builder, variable, address, layout.getTypeAllocSize(variable.getValueType()),
                      layout.getPreferredAlign(&variable));
}

void give_addresses(Function& kernel, ConstantLayout& constants, const GlobalVariable* except) {
  DenseMap<const GlobalVariable*, Value*> addresses;
  for (Instruction* user : all(kernel)) {
    for (Use& operand : user->operands()) {
      auto* variable = dyn_cast<GlobalVariable>(operand);
      if (variable == nullptr || variable == except || variable->getAddressSpace() == local_space) {
        continue;
      }
      Value*& address = addresses[variable];
      if (address == nullptr) address = rebuild_in(kernel, *variable);
      if (address == nullptr) {
        address = address_in(kernel, *variable, constants.offset_of(*variable));
      }
      operand = address;
    }
  }
}

}  // namespace

void place_constants(Program& program) {
  unfold_addresses(program.module);
  ConstantLayout constants(program.module.getDataLayout());
  for (backend::VariableInfo& info : program.binary.variables) {
    if (info.name.empty()) continue;
    GlobalVariable& variable = *program.module.getNamedGlobal(info.symbol);
    variable.setAlignment(std::max(variable.getAlign().valueOrOne(), Align(16)));
    info.offset = constants.offset_of(variable);
  }
  const GlobalVariable* pool = program.module.getNamedGlobal(pool_name);
  for (Function& kernel : program.module) give_addresses(kernel, constants, pool);
  if (pool != nullptr) {
    constants.place_last(*pool);
    for (Function& kernel : program.module) give_addresses(kernel, constants, nullptr);
  }
  program.binary.image = constants.encode();
}

}  // namespace kiln::clc::vulkan
