#include "passes/calls.hpp"
#include "targets/ptx/passes.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>

namespace kiln::clc::ptx {
namespace {

/// CUDA prints rubbish for arguments beyond these.
constexpr std::size_t vprintf_argument_limit = 32;

/// `%[flags][width][.precision][vN][length]letter`
struct Conversion {
  std::string layout;  ///< Flags, width and precision.
  unsigned lanes = 1;
  unsigned integer_bits = 32;
  char letter = 0;

  [[nodiscard]] bool is_any_of(llvm::StringRef letters) const { return letters.contains(letter); }
};

/// Consumes what follows a `%`.
Conversion parse_conversion(llvm::StringRef& format) {
  Conversion conversion;
  conversion.layout = format.take_front(format.find_first_not_of("-+ #.0123456789")).str();
  format = format.substr(conversion.layout.size());
  if (format.consume_front("v") && format.consumeInteger(10, conversion.lanes)) return conversion;
  for (const auto& [length, bits] :
       {std::pair{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64}, {"z", 64}}) {
    if (format.consume_front(length)) {
      conversion.integer_bits = bits;
      break;
    }
  }
  if (!format.empty()) conversion.letter = format.front();
  format = format.substr(1);
  return conversion;
}

class PrintfLowering {
 public:
  explicit PrintfLowering(llvm::CallInst& call)
      : call_(call), builder_(&call), failed_(builder_.getFalse()) {}

  void run() {
    llvm::StringRef format;
    if (!llvm::getConstantStringInfo(call_.getArgOperand(0), format)) {
      fail_at(call_, "the format of printf must be a string literal");
    }
    for (unsigned argument = 1; !format.empty();) {
      if (format.consume_front("%%")) {
        format_ += "%%";
      } else if (format.consume_front("%")) {
        if (argument == call_.arg_size()) fail_at(call_, "printf has too few arguments");
        add(parse_conversion(format), *call_.getArgOperand(argument++));
      } else {
        format_ += format.front();
        format = format.drop_front();
      }
    }
    flush();
    replace_and_erase(call_, *builder_.CreateSExt(failed_, call_.getType()));
  }

 private:
  void add(const Conversion& conversion, llvm::Value& value) {
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value.getType());
    if (conversion.lanes != (vector != nullptr ? vector->getNumElements() : 1)) mismatch();
    for (unsigned lane = 0; lane < conversion.lanes; ++lane) {
      if (values_.size() == vprintf_argument_limit) flush();
      llvm::Value* element =
          vector != nullptr ? builder_.CreateExtractElement(&value, lane) : &value;
      values_.push_back(promote(conversion, element));
      format_ += (lane > 0 ? ",%" : "%") + conversion.layout;
      if (values_.back()->getType()->isIntegerTy(64)) format_ += "ll";
      format_ += conversion.letter;
    }
  }

  llvm::Value* promote(const Conversion& conversion, llvm::Value* value) {
    const llvm::Type* type = value->getType();
    if (conversion.is_any_of("aAeEfFgG") && type->isFloatingPointTy()) {
      return builder_.CreateFPExt(value, builder_.getDoubleTy());
    }
    if (conversion.is_any_of("sp") && type->isPointerTy()) {
      return builder_.CreateAddrSpaceCast(value, builder_.getPtrTy());
    }
    if (!conversion.is_any_of("cdiouxX") || !type->isIntegerTy()) mismatch();
    const bool is_signed = conversion.is_any_of("di");
    value = builder_.CreateIntCast(value, builder_.getIntNTy(conversion.integer_bits), is_signed);
    return builder_.CreateIntCast(value, builder_.getIntNTy(std::max(conversion.integer_bits, 32U)),
                                  is_signed);
  }

  [[noreturn]] void mismatch() const {
    fail_at(call_, "an argument of printf does not match its conversion in the format");
  }

  llvm::Value* pack_values() {
    if (values_.empty()) return llvm::ConstantPointerNull::get(builder_.getPtrTy());
    std::vector<llvm::Type*> types;
    types.reserve(values_.size());
    for (const llvm::Value* value : values_) types.push_back(value->getType());
    auto* block_type = llvm::StructType::get(call_.getContext(), types);
    llvm::IRBuilder<> entry(&call_.getFunction()->getEntryBlock().front());
    llvm::AllocaInst* block = entry.CreateAlloca(block_type);
    block->setAlignment(llvm::Align(8));
    for (unsigned i = 0; i < values_.size(); ++i) {
      builder_.CreateStore(values_[i], builder_.CreateStructGEP(block_type, block, i));
    }
    return block;
  }

  void flush() {
    llvm::Type* pointer = builder_.getPtrTy();
    const llvm::FunctionCallee vprintf =
        call_.getModule()->getOrInsertFunction("vprintf", builder_.getInt32Ty(), pointer, pointer);
    llvm::Value* format = builder_.CreateAddrSpaceCast(
        builder_.CreateGlobalString(format_, "format", global_space), pointer);
    llvm::Value* status = builder_.CreateCall(vprintf, {format, pack_values()});
    failed_ = builder_.CreateOr(builder_.CreateIsNeg(status), failed_);
    format_.clear();
    values_.clear();
  }

  llvm::CallInst& call_;
  llvm::IRBuilder<> builder_;
  llvm::Value* failed_;
  std::string format_;
  std::vector<llvm::Value*> values_;
};

}  // namespace

void lower_printf(Program& program) {
  for (const backend::KernelInfo& kernel : program.binary.kernels) {
    for (llvm::CallInst* call : calls_to("printf", program.function(kernel))) {
      PrintfLowering(*call).run();
    }
  }
}

}  // namespace kiln::clc::ptx
