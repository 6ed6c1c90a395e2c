#include "targets/vulkan/lower/passes.hpp"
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

  /// `user` is blamed for an initialiser that cannot be stored.
  std::uint64_t offset_of(const GlobalVariable& variable, const Instruction& user) {
    if (const auto known = offsets_.find(&variable); known != offsets_.end()) return known->second;
    if (!variable.hasInitializer()) {
      fail_at(user, "'" + variable.getName().str() + "' is declared but never defined");
    }
    const std::uint64_t offset = alignTo(data_.bytes.size(), layout_.getPreferredAlign(&variable));
    data_.bytes.resize(offset + layout_.getTypeAllocSize(variable.getValueType()));
    offsets_[&variable] = offset;
    write(*variable.getInitializer(), offset, user);
    return offset;
  }

  [[nodiscard]] std::string encode() const { return offsets_.empty() ? "" : data_.encode(); }

 private:
  void write(const Constant& value, std::uint64_t offset, const Instruction& user) {
    if (value.isNullValue() || isa<UndefValue>(value)) return;
    if (const auto* integer = dyn_cast<ConstantInt>(&value)) {
      write_bits(integer->getValue(), offset);
    } else if (const auto* real = dyn_cast<ConstantFP>(&value)) {
      write_bits(real->getValue().bitcastToAPInt(), offset);
    } else if (const auto* sequence = dyn_cast<ConstantDataSequential>(&value)) {
      copy(sequence->getRawDataValues(), data_.bytes.begin() + offset);
    } else if (isa<ConstantAggregate>(value)) {
      for (unsigned i = 0; i < value.getNumOperands(); ++i) {
        write(*value.getAggregateElement(i), offset + member_offset(value, i), user);
      }
    } else {
      write_pointer(value, offset, user);
    }
  }

  [[nodiscard]] std::uint64_t member_offset(const Constant& aggregate, unsigned index) const {
    if (auto* record = dyn_cast<StructType>(aggregate.getType())) {
      return layout_.getStructLayout(record)->getElementOffset(index);
    }
    return index * layout_.getTypeAllocSize(aggregate.getOperand(index)->getType());
  }

  void write_bits(const APInt& bits, std::uint64_t offset) {
    std::memcpy(&data_.bytes[offset], bits.getRawData(), divideCeil(bits.getBitWidth(), 8));
  }

  void write_pointer(const Constant& value, std::uint64_t offset, const Instruction& user) {
    APInt position(64, 0);
    const GlobalVariable* target = nullptr;
    if (value.getType()->isPointerTy() &&
        value.getType()->getPointerAddressSpace() != local_space) {
      target = dyn_cast<GlobalVariable>(
          value.stripAndAccumulateConstantOffsets(layout_, position, true));
    }
    if (target == nullptr) fail_at(user, "this constant's initialiser is not supported on Vulkan");
    write_bits(position + offset_of(*target, user), offset);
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

}  // namespace

void place_constants(Program& program) {
  unfold_addresses(program.module);
  ConstantLayout constants(program.module.getDataLayout());
  for (Function& kernel : program.module) {
    DenseMap<const GlobalVariable*, Value*> addresses;
    for (Instruction* user : all(kernel)) {
      for (Use& operand : user->operands()) {
        auto* variable = dyn_cast<GlobalVariable>(operand);
        if (variable == nullptr || variable->getAddressSpace() == local_space) continue;
        Value*& address = addresses[variable];
        if (address == nullptr) address = rebuild_in(kernel, *variable);
        if (address == nullptr) {
          address = address_in(kernel, *variable, constants.offset_of(*variable, *user));
        }
        operand = address;
      }
    }
  }
  program.binary.image = constants.encode();
}

}  // namespace kiln::clc::vulkan
