#include "device.hpp"
#include "ir.hpp"
#include "memory.hpp"
#include "passes.hpp"

#include <kiln/backend/opencl_c.hpp>

namespace kiln::clc::glsl {

using namespace llvm;

namespace {

/// Reads a kernel's argument block, from push constants or from the buffer that it spilt into.
class ArgumentReader {
 public:
  ArgumentReader(Program& program, const backend::KernelInfo& kernel)
      : function_(program.function(kernel)),
        builder_(start_of(function_)),
        block_(kernel.parameters),
        pushed_(block_.fits_push_constants(Device(program.request).push_constants)) {}

  /// Declares `launch`, the push constants: `GridArguments`, two addresses, and the block.
  void declare_push_constants() {
    static_assert(backend::glsl_status_offset == 56 && backend::glsl_constants_offset == 64 &&
                  backend::glsl_arguments_offset == 72);
    std::string arguments = "  uint64_t arguments;\n";
    if (pushed_) {
      arguments.clear();
      for (unsigned offset = 0; offset < block_.size; offset += member_size(offset)) {
        arguments += member_size(offset) == 8 ? "  uint64_t " : "  uint ";
        arguments += member_name(offset) + ";\n";
      }
    }
    declare(function_,
            "layout(push_constant, scalar) uniform Launch {\n"
            "  u64vec3 first_id;\n"
            "  uvec3 first_group, groups;\n"
            "  uint dimensions, padding;\n"
            "  uint64_t status, constants;\n" +
                arguments + "} launch;");
  }

  Value* value_of(const Argument& argument) {
    const unsigned offset = block_.offsets[argument.getArgNo()];
    Type* type = argument.getType();
    if (!type->isPointerTy() || type->getPointerAddressSpace() != local_space) {
      return read(type, offset);
    }
    Value* start = read(builder_.getInt32Ty(), offset);
    return builder_.CreateIntToPtr(builder_.CreateAdd(start, builder_.getInt32(first_address)),
                                   type);
  }

  Value* address_of_struct(const Argument& argument) {
    const unsigned offset = block_.offsets[argument.getArgNo()];
    const unsigned size = function_.getDataLayout().getTypeAllocSize(argument.getParamByValType());
    const Align alignment = std::max(argument.getParamAlign().valueOrOne(), Align(4));
    if (!pushed_) return private_view(builder_, argument, address(offset), size, alignment);

    // Push constants cannot be indexed by a value that differs between work-items.
    Type* word = builder_.getInt32Ty();
    AllocaInst* copy = builder_.CreateAlloca(ArrayType::get(word, divideCeil(size, 4)));
    copy->setAlignment(alignment);
    for (unsigned i = 0; 4 * i < size; ++i) {
      builder_.CreateStore(read(word, offset + 4 * i), builder_.CreateConstGEP1_32(word, copy, i));
    }
    return copy;
  }

 private:
  static std::string member_name(unsigned offset) { return "at" + std::to_string(offset); }

  /// Buffer addresses and other 64-bit scalars are members of their own; the rest is words.
  [[nodiscard]] unsigned member_size(unsigned offset) const {
    for (const Argument& argument : function_.args()) {
      if (block_.offsets[argument.getArgNo()] != offset || argument.hasByValAttr()) continue;
      const Type* type = argument.getType();
      if (type->isPointerTy()) return type->getPointerAddressSpace() == local_space ? 4 : 8;
      return type->isDoubleTy() || type->isIntegerTy(64) ? 8 : 4;
    }
    return 4;
  }

  Value* address(unsigned offset) {
    Value* start = call_glsl(builder_, "launch.arguments", builder_.getInt64Ty());
    return builder_.CreatePtrAdd(builder_.CreateIntToPtr(start, builder_.getPtrTy(constant_space)),
                                 builder_.getInt64(offset));
  }

  Value* read(Type* type, unsigned offset) {
    if (!pushed_) {
      return builder_.CreateAlignedLoad(type, address(offset), commonAlignment(Align(16), offset));
    }
    Bits bits(builder_);
    const unsigned end = offset + function_.getDataLayout().getTypeStoreSize(type);
    for (; offset < end; offset += member_size(offset)) {
      Type* member = builder_.getIntNTy(8 * member_size(offset));
      bits.append(call_glsl(builder_, "launch." + member_name(offset), member));
    }
    return bits.read(type);
  }

  Function& function_;
  Builder builder_;
  backend::ArgumentBlock block_;
  bool pushed_;
};

}  // namespace

void lower_struct_arguments(Program& program) {
  for (const backend::KernelInfo& kernel : program.binary.kernels) {
    ArgumentReader reader(program, kernel);
    for (Argument& argument : program.function(kernel).args()) {
      if (!argument.hasByValAttr() || argument.use_empty()) continue;
      argument.replaceAllUsesWith(reader.address_of_struct(argument));
    }
  }
}

void lower_arguments(Program& program) {
  for (const backend::KernelInfo& kernel : program.binary.kernels) {
    ArgumentReader reader(program, kernel);
    reader.declare_push_constants();
    for (Argument& argument : program.function(kernel).args()) {
      if (!argument.use_empty()) argument.replaceAllUsesWith(reader.value_of(argument));
    }
  }
}

}  // namespace kiln::clc::glsl
