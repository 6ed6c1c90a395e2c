#include "targets/vulkan/device.hpp"
#include "targets/vulkan/lower/passes.hpp"
#include "targets/vulkan/memory.hpp"
#include "targets/vulkan/operations.hpp"

namespace kiln::clc::vulkan {

using namespace llvm;

namespace {

/// Hands out the addresses of one array.
class Arena {
 public:
  Constant* allocate(Type* pointer, std::uint64_t bytes, Align alignment) {
    const std::uint64_t offset = alignTo(size_, std::max(alignment, Align(4)));
    size_ = offset + bytes;
    Type* number = Type::getInt64Ty(pointer->getContext());
    return ConstantExpr::getIntToPtr(ConstantInt::get(number, first_address + offset), pointer);
  }

  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  std::uint64_t size_ = 0;
};

/// Returns the bytes that the variables take.
std::uint64_t place_local_variables(Function& kernel) {
  const DataLayout& layout = kernel.getDataLayout();
  Arena arena;
  const auto is_in_kernel = [&](const Use& use) {
    const auto* user = dyn_cast<Instruction>(use.getUser());
    return user != nullptr && user->getFunction() == &kernel;
  };
  for (GlobalVariable& variable : kernel.getParent()->globals()) {
    if (none_of(variable.uses(), is_in_kernel)) continue;
    variable.replaceUsesWithIf(
        arena.allocate(variable.getType(), layout.getTypeAllocSize(variable.getValueType()),
                       layout.getPreferredAlign(&variable)),
        is_in_kernel);
  }
  return arena.size();
}

std::uint64_t words_for(std::uint64_t bytes) {
  return std::max<std::uint64_t>(divideCeil(bytes, 4), 1);
}

// A driver can keep a small array of its own in registers, but hardly a part of a large one.
void place_private_variables(Function& kernel) {
  Arena pool;
  std::vector<std::uint64_t> arrays(private_pool + 1);
  for (AllocaInst* variable : all<AllocaInst>(kernel)) {
    const std::uint64_t bytes = *variable->getAllocationSize(kernel.getDataLayout());
    if (is_only_accessed(*variable, Uses::reads_and_writes)) {
      Metadata* number = ConstantAsMetadata::get(Builder(variable).getInt32(arrays.size()));
      variable->setMetadata(own_array_mark, MDNode::get(kernel.getContext(), number));
      arrays.push_back(words_for(bytes));
    } else {
      replace(*variable, pool.allocate(variable->getType(), bytes, variable->getAlign()));
    }
  }
  // Even if empty: code that never runs may read through a null pointer.
  arrays[private_pool] = words_for(pool.size());
  set_private_arrays(kernel, arrays);
}

}  // namespace

void place_variables(Program& program) {
  const std::uint64_t limit = Device(program.request).local_memory;
  unfold_addresses(program.module);
  for (backend::KernelInfo& kernel : program.binary.kernels) {
    Function& function = program.function(kernel);
    kernel.local_memory = place_local_variables(function);
    if (kernel.local_memory > limit) {
      fail_at(function, "kernel '" + kernel.name + "' declares " +
                            std::to_string(kernel.local_memory) +
                            " bytes of local memory, and this device has " + std::to_string(limit));
    }
    place_private_variables(function);
  }
}

}  // namespace kiln::clc::vulkan
