#include "passes/calls.hpp"
#include "passes/constant_bytes.hpp"
#include "targets/ptx/passes.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Regex.h>

// What LLVM 19's PTX writer gets wrong is put in a form that it gets right.
namespace kiln::clc::ptx {
namespace {

bool is_under_aligned_vector(llvm::Instruction& access) {
  constexpr std::uint64_t widest_access = 16;
  if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(access)) return false;
  llvm::Type* type = llvm::getLoadStoreType(&access);
  return type->isVectorTy() && type->getScalarSizeInBits() % 8 == 0 &&
         llvm::getLoadStoreAlignment(&access) <
             std::min<std::uint64_t>(access.getDataLayout().getTypeAllocSize(type), widest_access);
}

void access_by_lanes(llvm::Instruction& access) {
  auto* type = llvm::cast<llvm::FixedVectorType>(llvm::getLoadStoreType(&access));
  llvm::Type* element = type->getElementType();
  const std::uint64_t size = access.getDataLayout().getTypeAllocSize(element);
  auto* store = llvm::dyn_cast<llvm::StoreInst>(&access);
  llvm::IRBuilder<> builder(&access);
  llvm::Value* loaded = llvm::PoisonValue::get(type);
  for (unsigned lane = 0; lane < type->getNumElements(); ++lane) {
    llvm::Value* address = builder.CreateConstInBoundsGEP1_64(
        element, llvm::getLoadStorePointerOperand(&access), lane);
    const llvm::Align alignment =
        llvm::commonAlignment(llvm::getLoadStoreAlignment(&access), lane * size);
    if (store != nullptr) {
      builder.CreateAlignedStore(builder.CreateExtractElement(store->getValueOperand(), lane),
                                 address, alignment, access.isVolatile());
    } else {
      llvm::LoadInst* load =
          builder.CreateAlignedLoad(element, address, alignment, access.isVolatile());
      load->copyMetadata(access, llvm::LLVMContext::MD_invariant_load);
      loaded = builder.CreateInsertElement(loaded, load, lane);
    }
  }
  if (store == nullptr) access.replaceAllUsesWith(loaded);
  access.eraseFromParent();
}

bool holds_vector(const llvm::Type* type) {
  return type->isVectorTy() || llvm::any_of(type->subtypes(), holds_vector);
}

/// The same value, as a packed struct of addresses and the bytes between them.
llvm::Constant* flattened(llvm::Constant& value, const llvm::DataLayout& layout) {
  llvm::LLVMContext& context = value.getContext();
  if (llvm::isa<llvm::UndefValue>(value)) {
    return llvm::UndefValue::get(llvm::ArrayType::get(llvm::Type::getInt8Ty(context),
                                                      layout.getTypeAllocSize(value.getType())));
  }
  const ConstantBytes flat = bytes_of(value, layout);
  std::vector<llvm::Constant*> parts;
  std::uint64_t done = 0;
  const auto add_bytes_until = [&](std::uint64_t end) {
    if (end == done) return;
    parts.push_back(llvm::ConstantDataArray::getString(
        context, llvm::StringRef(flat.bytes).slice(done, end), /*AddNull=*/false));
  };
  for (const ConstantBytes::Address& address : flat.addresses) {
    add_bytes_until(address.offset);
    parts.push_back(address.value);
    done = address.offset + layout.getTypeAllocSize(address.value->getType());
  }
  add_bytes_until(flat.bytes.size());
  return llvm::ConstantStruct::getAnon(context, parts, /*Packed=*/true);
}

}  // namespace

// It would compute in floats, and so round twice.
void widen_half_fma(Program& program) {
  if (program.request.features.number("sm", 70) >= 60) return;
  for (llvm::Function& function : program.module) {
    for (auto* call : all_of_kind<llvm::IntrinsicInst>(function)) {
      llvm::Type* type = call->getType();
      if (call->getIntrinsicID() != llvm::Intrinsic::fma || !type->getScalarType()->isHalfTy())
        continue;
      llvm::IRBuilder<> builder(call);
      llvm::Type* wide = type->getWithNewType(builder.getDoubleTy());
      llvm::SmallVector<llvm::Value*> operands;
      for (llvm::Value* operand : call->args())
        operands.push_back(builder.CreateFPExt(operand, wide));
      llvm::Value* sum = builder.CreateIntrinsic(wide, llvm::Intrinsic::fma, operands);
      replace_and_erase(*call, *builder.CreateFPTrunc(sum, type));
    }
  }
}

// It reads 16 bytes as four words, whatever their alignment. The back end joins the lanes again as
// far as their alignment allows.
void split_unaligned_vectors(Program& program) {
  for (llvm::Function& function : program.module) {
    for (auto* access : all_of_kind<llvm::Instruction>(function)) {
      if (is_under_aligned_vector(*access)) access_by_lanes(*access);
    }
  }
}

// It leaves out the padding of three-lane vectors, from initialisers and from variables' sizes.
void flatten_variables(Program& program) {
  const llvm::DataLayout& layout = program.module.getDataLayout();
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(program.module.globals())) {
    if (!variable.hasInitializer() || !holds_vector(variable.getValueType())) continue;
    llvm::Constant* value = flattened(*variable.getInitializer(), layout);
    auto* flat = new llvm::GlobalVariable(
        program.module, value->getType(), variable.isConstant(), variable.getLinkage(), value, "",
        &variable, variable.getThreadLocalMode(), variable.getAddressSpace());
    flat->setAlignment(layout.getPreferredAlign(&variable));
    flat->takeName(&variable);
    variable.replaceAllUsesWith(flat);
    variable.eraseFromParent();
  }
}

// Told to flush denormal floats, it flushes halves too.
void keep_denormal_halves(Program& program) {
  if (!program.request.has_option("-cl-denorms-are-zero")) return;
  const llvm::Regex flush(R"(\.ftz(\.f16(x2)?[[:space:]]))");
  bool is_users = false;
  rewrite_lines(program, [&](llvm::StringRef line) {
    if (line.ends_with(" inline asm")) is_users = line.contains("begin");
    return is_users ? line.str() : flush.sub(R"(\1)", line);
  });
}

}  // namespace kiln::clc::ptx
