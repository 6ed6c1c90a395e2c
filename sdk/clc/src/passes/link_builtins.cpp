#include "embedded/common.hpp"
#include "embedded/half.hpp"
#include "embedded/images.hpp"
#include "embedded/libclc.hpp"
#include "embedded/opencl_2.hpp"
#include "passes/calls.hpp"
#include "passes/element_wise.hpp"
#include "passes/passes.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

// LLVM's own linker takes one library at a time, so a built-in that called another would get its
// own library's version. This one resolves every call by the target's order, and opens a library
// only when those before it lack a name.
namespace kiln::clc {
namespace {

class LibraryList {
 public:
  LibraryList(const Target& target, llvm::LLVMContext& context) : context_(context) {
    for (const Library library : target.libraries) entries_.push_back({library});
    entries_.insert(
        entries_.end(),
        {{embedded::common()},
         {embedded::images(), {"ocl_image", "__translate_sampler", "_fetch_clamped"}},
         {embedded::half(), {"Dh", "convert_half", "_Z3nant"}},
         {embedded::opencl_2(), {"atomic", "memory_scope", "work_group_", "__to_", "get_fence"}},
         {embedded::libclc(), {"_Z", "__clc"}}});
  }

  /// The first definition of that name, with its body not yet read, or null. The prefix
  /// `libclc.` asks for that library's.
  llvm::Function* find(llvm::StringRef name) {
    if (name.consume_front("libclc.")) return find_in(entries_.back(), name);
    for (Entry& entry : llvm::drop_end(entries_)) {
      if (llvm::Function* function = find_in(entry, name)) return function;
    }
    // libclc's few functions on half are for other hardware.
    return name.contains("Dh") ? nullptr : find_in(entries_.back(), name);
  }

  [[nodiscard]] bool is_libclc(const llvm::Function& function) const {
    return function.getParent() == entries_.back().module;
  }

 private:
  struct Entry {
    Library bitcode;
    /// If there are any, each name in the library holds one; no other name is worth opening it for.
    std::vector<llvm::StringRef> marks;
    llvm::Module* module = nullptr;  ///< The context owns it.
  };

  llvm::Function* find_in(Entry& entry, llvm::StringRef name) {
    const auto is_in_name = [&](llvm::StringRef mark) { return name.contains(mark); };
    if (!entry.marks.empty() && llvm::none_of(entry.marks, is_in_name)) return nullptr;
    if (entry.module == nullptr) entry.module = open(entry.bitcode);
    llvm::Function* function = entry.module->getFunction(name);
    const bool defined = function != nullptr && !function->isDeclaration();
    return defined && !function->hasLocalLinkage() ? function : nullptr;
  }

  llvm::Module* open(Library bitcode) {
    auto module = llvm::getLazyBitcodeModule(llvm::MemoryBufferRef(bitcode, "library"), context_);
    if (!module) {
      throw BuildError("error: cannot read a library of built-ins: " +
                       llvm::toString(module.takeError()) + "\n");
    }
    return module->release();
  }

  std::vector<Entry> entries_;
  llvm::LLVMContext& context_;
};

class BuiltinLinker final : llvm::ValueMaterializer {
 public:
  explicit BuiltinLinker(Program& program)
      : module_(program.module),
        target_(program.target),
        libraries_(program.target, module_.getContext()) {}

  /// Defines a function that the program declares. Returns false if no library has it.
  bool define(llvm::Function& declaration) {
    llvm::Function* definition =
        builtin(declaration.getName().str(), declaration.getFunctionType());
    if (definition != nullptr) declaration.replaceAllUsesWith(definition);
    return definition != nullptr;
  }

  /// Moves in the bodies and initialisers of all that `define` reached.
  void finish() {
    while (!pending_.empty()) {
      const auto [copy, original] = pending_.pop_back_val();
      if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(copy)) {
        const auto* value = llvm::cast<llvm::GlobalVariable>(original)->getInitializer();
        variable->setInitializer(llvm::MapValue(value, copies_, llvm::RF_None, nullptr, this));
      } else {
        move_body(llvm::cast<llvm::Function>(*original), llvm::cast<llvm::Function>(*copy));
      }
    }
  }

 private:
  static void make_inlinable(llvm::Function& function) {
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
    function.setAttributes({});
    function.addFnAttr(llvm::Attribute::AlwaysInline);
    function.setConvergent();
  }

  llvm::Function* create(const llvm::Twine& name, llvm::FunctionType* type) {
    auto* function =
        llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, name, module_);
    make_inlinable(*function);
    return function;
  }

  llvm::Function* builtin(const std::string& name, llvm::FunctionType* type) {
    llvm::Function* known = builtins_.lookup(name);
    if (known == nullptr) known = builtins_[name] = make_builtin(name, type);
    return known != nullptr && known->getFunctionType() == type ? known : nullptr;
  }

  llvm::Function* make_builtin(llvm::StringRef name, llvm::FunctionType* type) {
    if (llvm::Constant* fact = fact_of_target(name)) {
      llvm::Function* function = create(name, type);
      llvm::IRBuilder<>(llvm::BasicBlock::Create(module_.getContext(), "", function))
          .CreateRet(fact);
      return function;
    }
    const std::optional<std::string> scalar_name = scalar_form_name(name);
    // Only for half may a library have a better vector form than the scalar one in each lane.
    if (!scalar_name || name.contains("_Dh")) {
      if (llvm::Function* original = libraries_.find(name)) {
        llvm::Function* copy = copy_function(*original);
        return name.contains("sampler") ? with_samplers_of(type, *copy) : copy;
      }
    }
    if (!scalar_name || !type->getReturnType()->isVectorTy()) return nullptr;
    llvm::Function* scalar = builtin(*scalar_name, scalar_form_type(*type));
    if (scalar == nullptr) return nullptr;
    llvm::Function* vector = create(name, type);
    define_element_wise(*vector, *scalar);
    return vector;
  }

  /// What a primitive that the linker defines returns, or null for any other name.
  llvm::Constant* fact_of_target(llvm::StringRef name) {
    llvm::LLVMContext& context = module_.getContext();
    if (name == "__kiln_has_sub_groups") {
      return llvm::ConstantInt::getBool(context, target_.sub_group_size != 0);
    }
    if (name != "__kiln_group_slots") return nullptr;
    constexpr unsigned group_slots = 32;
    auto* type = llvm::ArrayType::get(llvm::Type::getInt64Ty(context), group_slots);
    auto* slots = new llvm::GlobalVariable(module_, type, false, llvm::GlobalValue::InternalLinkage,
                                           llvm::UndefValue::get(type), "group_slots", nullptr,
                                           llvm::GlobalValue::NotThreadLocal, local_space);
    slots->setAlignment(llvm::Align(8));
    return slots;
  }

  /// A sampler's bits are a pointer to constant memory, which a target may have moved to another
  /// address space than the library's.
  llvm::Function* with_samplers_of(llvm::FunctionType* type, llvm::Function& builtin) {
    if (builtin.getFunctionType() == type || builtin.arg_size() != type->getNumParams())
      return &builtin;
    llvm::Function* adapter = create(builtin.getName(), type);
    llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module_.getContext(), "", adapter));
    const auto retype = [&](llvm::Value* value, llvm::Type* wanted) {
      if (value->getType() == wanted) return value;
      return builder.CreateIntToPtr(builder.CreatePtrToInt(value, builder.getInt32Ty()), wanted);
    };
    std::vector<llvm::Value*> arguments;
    for (llvm::Argument& argument : adapter->args()) {
      arguments.push_back(retype(&argument, builtin.getArg(argument.getArgNo())->getType()));
    }
    builder.CreateRet(retype(builder.CreateCall(&builtin, arguments), type->getReturnType()));
    return adapter;
  }

  llvm::Function* copy_function(llvm::Function& original) {
    auto* copy =
        llvm::Function::Create(original.getFunctionType(), llvm::GlobalValue::InternalLinkage,
                               original.getName(), module_);
    copy->setCallingConv(original.getCallingConv());
    if (original.hasFnAttribute(llvm::Attribute::NoInline)) {
      copy->addFnAttr(llvm::Attribute::NoInline);  // A long, rare path in NVIDIA's library.
    } else {
      make_inlinable(*copy);
    }
    pending_.emplace_back(copy, &original);
    return copy;
  }

  llvm::GlobalVariable* copy_variable(llvm::GlobalVariable& original) {
    auto* copy = new llvm::GlobalVariable(
        module_, original.getValueType(), original.isConstant(), llvm::GlobalValue::InternalLinkage,
        nullptr, original.getName(), nullptr, original.getThreadLocalMode(),
        original.getAddressSpace());
    copy->setAlignment(original.getAlign());
    pending_.emplace_back(copy, &original);
    return copy;
  }

  /// Declares an intrinsic or a primitive, which no library defines.
  llvm::Value* declare(const llvm::Function& original) {
    return module_
        .getOrInsertFunction(original.getName(), original.getFunctionType(),
                             original.getAttributes())
        .getCallee();
  }

  void move_body(llvm::Function& original, llvm::Function& copy) {
    if (llvm::Error error = original.materialize()) {
      throw BuildError("error: cannot read the built-in '" + original.getName().str() +
                       "': " + llvm::toString(std::move(error)) + "\n");
    }
    // libclc's integer functions overflow signed numbers, and expect them to wrap.
    if (libraries_.is_libclc(original) && copy.getReturnType()->isIntOrIntVectorTy()) {
      for (llvm::Instruction& step : llvm::instructions(original)) step.dropPoisonGeneratingFlags();
    }
    copy.stealArgumentListFrom(original);
    copy.splice(copy.end(), &original);
    llvm::RemapFunction(copy, copies_,
                        llvm::RF_IgnoreMissingLocals | llvm::RF_ReuseAndMutateDistinctMDs, nullptr,
                        this);
  }

  llvm::Value* materialize(llvm::Value* value) override {
    if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(value))
      return copy_variable(*variable);
    auto* function = llvm::dyn_cast<llvm::Function>(value);
    if (function == nullptr) return nullptr;
    if (function->isIntrinsic()) return declare(*function);
    if (function->hasLocalLinkage()) return copy_function(*function);
    llvm::Function* copy = builtin(function->getName().str(), function->getFunctionType());
    return copy != nullptr ? copy : declare(*function);
  }

  llvm::Module& module_;
  const Target& target_;
  LibraryList libraries_;
  llvm::StringMap<llvm::Function*> builtins_;
  llvm::ValueToValueMapTy copies_;
  llvm::SmallVector<std::pair<llvm::GlobalObject*, llvm::GlobalObject*>> pending_;
};

/// OpenCL C makes every function convergent, which pins even a pure call in its place.
void free_pure_calls(llvm::Function& primitive) {
  primitive.setNotConvergent();
  primitive.setSpeculatable();
  primitive.setWillReturn();
  primitive.addFnAttr(llvm::Attribute::NoMerge);  // Constant arguments stay constant.
  for (llvm::User* user : primitive.users()) llvm::cast<llvm::CallBase>(user)->setNotConvergent();
}

[[noreturn]] void report_undefined(const llvm::Function& function, const Target& target) {
  const std::string name = llvm::demangle(function.getName());
  fail_at(llvm::cast<llvm::Instruction>(*function.user_back()),
          "'" + name + "' is not defined by the program, and is not a built-in on " +
              std::string(target.name));
}

/// Returns the functions that the program calls and no library defines.
std::vector<llvm::Function*> link_what_is_defined(Program& program) {
  std::vector<llvm::Function*> wanted;
  for (llvm::Function& function : program.module) {
    if (function.isDeclaration() && !function.isIntrinsic() && !function.use_empty() &&
        function.getName() != "printf") {
      wanted.push_back(&function);
    }
  }
  BuiltinLinker linker(program);
  std::erase_if(wanted, [&](llvm::Function* function) { return linker.define(*function); });
  linker.finish();
  return wanted;
}

void free_pure_primitives(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration() && !function.isIntrinsic() && function.doesNotAccessMemory()) {
      free_pure_calls(function);
    }
  }
}

}  // namespace

void link_builtins(Program& program) {
  const std::vector<llvm::Function*> undefined = link_what_is_defined(program);
  if (!undefined.empty()) report_undefined(*undefined.front(), program.target);
  free_pure_primitives(program.module);
}

void link_primitives(Program& program) {
  link_what_is_defined(program);
  free_pure_primitives(program.module);
}

}  // namespace kiln::clc
