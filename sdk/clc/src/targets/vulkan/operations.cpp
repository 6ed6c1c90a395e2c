#include "targets/vulkan/operations.hpp"

#include <array>

namespace kiln::clc::vulkan {

using namespace llvm;

namespace {

#define KILN_NAME(name) #name,
constexpr std::array operation_names{KILN_VULKAN_OPERATIONS(KILN_NAME)};
#undef KILN_NAME

constexpr const char* operation_attribute = "vulkan-operation";
constexpr const char* private_arrays_metadata = "vulkan.private_arrays";

/// An access ends with its place, as constants, so that LLVM merges only accesses of one place.
constexpr unsigned place_operands = 5;

std::string mark_attribute(Mark mark) {
  constexpr std::array names{"one-row", "guards-loops", "reports-cut-loops"};
  return std::string("vulkan-") + names.at(static_cast<std::size_t>(mark));
}

}  // namespace

Value* emit(Builder& builder, Op op, Type* result, ArrayRef<Value*> operands, Effect effect) {
  SmallVector<Type*> types;
  for (const Value* operand : operands) types.push_back(operand->getType());
  FunctionType* type = FunctionType::get(result, types, false);
  const auto number = static_cast<std::size_t>(op);
  std::string name = std::string("vulkan.") + operation_names.at(number) + " as ";
  raw_string_ostream(name) << *type;

  Module& module = *builder.GetInsertBlock()->getModule();
  Function* function = module.getFunction(name);
  if (function == nullptr) {
    function = Function::Create(type, Function::ExternalLinkage, name, module);
    function->addFnAttr(operation_attribute, std::to_string(number));
    function->setDoesNotThrow();
    function->setWillReturn();
  }
  CallInst* call = builder.CreateCall(function, operands);
  if (effect == Effect::none) call->setDoesNotAccessMemory();
  if (effect == Effect::reads) call->setOnlyReadsMemory();
  if (effect == Effect::writes) call->setConvergent();
  return call;
}

void replace_call(CallInst& call, Op op) {
  Builder builder(&call);
  const SmallVector<Value*> operands(call.args());
  replace(call, emit(builder, op, call.getType(), operands,
                     call.doesNotAccessMemory() ? Effect::none : Effect::writes));
}

std::optional<Op> operation_of(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (call == nullptr || !call->hasFnAttr(operation_attribute)) return std::nullopt;
  return static_cast<Op>(
      call->getCalledFunction()->getFnAttributeAsParsedInteger(operation_attribute));
}

Value* emit_access(Builder& builder, Op op, Type* result, const Place& place,
                   ArrayRef<Value*> operands, Effect effect) {
  SmallVector<Value*> whole(operands);
  for (const unsigned field : std::array<unsigned, place_operands>{
           static_cast<unsigned>(place.storage), static_cast<unsigned>(place.number), place.unit,
           place.lanes, place.array}) {
    whole.push_back(builder.getInt32(field));
  }
  return emit(builder, op, result, whole, effect);
}

std::optional<Place> place_of(const Instruction& instruction) {
  const std::optional<Op> op = operation_of(instruction);
  if (!op || *op < Op::load || *op > Op::atomic_compare_exchange) return std::nullopt;
  const auto& call = cast<CallInst>(instruction);
  const auto field = [&](unsigned index) -> unsigned {
    return cast<ConstantInt>(call.getArgOperand(call.arg_size() - place_operands + index))
        ->getZExtValue();
  };
  return Place{static_cast<Place::Storage>(field(0)), static_cast<Place::Number>(field(1)),
               field(2), field(3), field(4)};
}

void set_private_arrays(Function& kernel, ArrayRef<std::uint64_t> words) {
  LLVMContext& context = kernel.getContext();
  SmallVector<Metadata*> lengths;
  for (const std::uint64_t length : words) {
    lengths.push_back(ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(context), length)));
  }
  kernel.setMetadata(private_arrays_metadata, MDNode::get(context, lengths));
}

std::vector<std::uint64_t> private_arrays(const Function& kernel) {
  std::vector<std::uint64_t> words;
  for (const MDOperand& length : kernel.getMetadata(private_arrays_metadata)->operands()) {
    words.push_back(mdconst::extract<ConstantInt>(length)->getZExtValue());
  }
  return words;
}

void set_mark(Function& kernel, Mark mark) { kernel.addFnAttr(mark_attribute(mark)); }

bool has_mark(const Function& kernel, Mark mark) {
  return kernel.hasFnAttribute(mark_attribute(mark));
}

}  // namespace kiln::clc::vulkan
