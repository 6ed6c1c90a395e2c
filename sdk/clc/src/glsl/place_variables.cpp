#include "device.hpp"
#include "ir.hpp"
#include "memory.hpp"
#include "passes.hpp"

namespace kiln::clc::glsl {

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

void declare_words(Function& kernel, const std::string& name, std::uint64_t bytes) {
  const std::uint64_t words = std::max<std::uint64_t>(divideCeil(bytes, 4), 1);
  declare(kernel, "uint " + name + "[" + std::to_string(words) + "];");
}

// A driver can keep a small array of its own in registers, but hardly a part of a large one.
void place_private_variables(Function& kernel) {
  Arena pool;
  unsigned arrays = 0;
  for (AllocaInst* variable : all<AllocaInst>(kernel)) {
    const std::uint64_t bytes = *variable->getAllocationSize(kernel.getDataLayout());
    if (is_only_accessed(*variable, Uses::reads_and_writes)) {
      const std::string name = "private" + std::to_string(arrays++);
      variable->setMetadata(array_name_mark, MDNode::get(kernel.getContext(),
                                                         MDString::get(kernel.getContext(), name)));
      declare_words(kernel, name, bytes);
    } else {
      replace(*variable, pool.allocate(variable->getType(), bytes, variable->getAlign()));
    }
  }
  // Even if empty: code that never runs may read through a null pointer.
  declare_words(kernel, private_pool, pool.size());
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

}  // namespace kiln::clc::glsl
