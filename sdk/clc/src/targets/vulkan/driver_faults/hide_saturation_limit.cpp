#include "targets/vulkan/driver_faults/workarounds.hpp"
#include "targets/vulkan/operations.hpp"

namespace kiln::clc::vulkan {

using namespace llvm;

// NVIDIA 580 recognises the idiom of a 64-bit saturating sum or difference, and then keeps only 32
// bits of the result. The one instruction that this adds is left in for every driver.
Value* hide_saturation_limit(Builder& builder, Value* limit) {
  Type* type = limit->getType();
  return type->isIntegerTy(64) ? builder.CreateXor(limit, emit(builder, Op::opaque_zero, type))
                               : limit;
}

}  // namespace kiln::clc::vulkan
