#include "passes/calls.hpp"
#include "passes/passes.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>

// Inlined code is the fastest on a GPU, so a function stays a call only if the source says
// `noinline`, or if its copies would make a kernel far larger than its source. Sizes are estimates,
// in instructions; they are reals because they can double with each level of calls.
namespace kiln::clc {
namespace {

/// What a call adds to the code.
constexpr double call_size = 16;
/// What is usually left of an image function, whose source has every sampler and format.
constexpr double image_access_size = 48;

struct KernelSize {
  double source = 0;
  double inlined = 0;

  /// The size to which inlining may bring a kernel. Unrolled ciphers and transforms stay within it.
  [[nodiscard]] double limit() const { return std::min(4'000 + 24 * source, 200'000 + 3 * source); }
  /// What one that passes the limit is cut to: it pays for calls anyway, and may as well build
  /// fast.
  [[nodiscard]] double goal() const { return limit() / 16 + 2 * source; }
};

/// Clang keeps every variable in memory at first.
bool will_vanish(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::AllocaInst>(instruction) || instruction.isLifetimeStartOrEnd() ||
         llvm::isa_and_nonnull<llvm::AllocaInst>(llvm::getLoadStorePointerOperand(&instruction));
}

/// Whether later passes must find the instruction in its kernel, with constants for operands.
bool belongs_in_kernel(const llvm::Instruction& instruction, bool has_calls) {
  if (waits_for_work_items(instruction) || (!has_calls && may_take_lock(instruction))) return true;
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr) return false;
  const llvm::StringRef name = callee_name(*call);
  llvm::StringRef format;
  // A built-in's own assembly is a plain instruction; the user's may wait, or need constants.
  const bool is_users = call->getFunction()->getName().starts_with(user_prefix);
  return (call->isInlineAsm() && is_users) ||
         (name == "printf" && !llvm::getConstantStringInfo(call->getArgOperand(0), format));
}

class CallPlanner {
 public:
  explicit CallPlanner(const Target& target) : target_(target) {}

  void plan(llvm::Function& kernel) {
    const std::size_t root = add(kernel);
    if (target_.rations_jumps) inline_into_loops();
    bool blows_up = false;
    for (;;) {
      const KernelSize size = measure(root);
      blows_up |= size.inlined > size.limit();
      const bool too_large = blows_up && size.inlined > size.goal();
      Routine* best = nullptr;
      for (Routine& routine : routines_) {
        if (routine.is_call || !routine.may_be_call || !(too_large || routine.noinline)) continue;
        if (routine.saving() > (best != nullptr ? best->saving() : 0)) best = &routine;
      }
      if (best == nullptr) return;
      best->is_call = true;
    }
  }

  void mark_functions() const {
    for (const Routine& routine : routines_) {
      if (routine.is_builtin) continue;
      // One call in the place of two would choose its image while the kernel runs.
      if (routine.is_call && routine.uses_images) {
        routine.function->addFnAttr(llvm::Attribute::NoMerge);
      }
      routine.function->removeFnAttr(llvm::Attribute::NoInline);
      routine.function->addFnAttr(routine.is_call ? llvm::Attribute::NoInline
                                                  : llvm::Attribute::AlwaysInline);
    }
  }

 private:
  struct Routine {
    llvm::Function* function;
    bool is_builtin;
    bool noinline;
    bool needs_kernel = false;
    bool uses_images = false;
    bool may_be_call = false;
    bool is_call = false;
    double own_size = 0;               ///< With its built-ins.
    std::vector<std::size_t> callees;  ///< Once for each call of the program's own functions.
    bool repeats = false;              ///< Whether a loop calls it, at any depth.

    double size = 0;    ///< With all that is inlined into it.
    double copies = 0;  ///< How many places in the kernel at hand use it.

    [[nodiscard]] double saving() const { return (copies - 1) * size - copies * call_size; }
  };

  std::size_t add(llvm::Function& function) {
    if (const auto known = indices_.find(&function); known != indices_.end()) return known->second;
    const bool is_helper = function.getName().starts_with(user_prefix);
    Routine routine{&function, !is_helper && function.hasLocalLinkage(),
                    function.hasFnAttribute(llvm::Attribute::NoInline)};
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (!will_vanish(instruction)) routine.own_size += 1;
      routine.needs_kernel |= belongs_in_kernel(instruction, target_.has_calls);
      routine.uses_images |= is_image_primitive(instruction);
      llvm::Function* callee = defined_callee(instruction);
      if (callee == nullptr) continue;
      const std::size_t index = add(*callee);
      routine.needs_kernel |= routines_[index].needs_kernel;
      routine.uses_images |= routines_[index].uses_images;
      if (routines_[index].is_builtin) {
        routine.own_size += routines_[index].own_size;
      } else {
        routine.callees.push_back(index);
      }
    }
    if (routine.is_builtin && routine.uses_images) {
      routine.own_size = std::min(routine.own_size, image_access_size);
    }
    routine.may_be_call = is_helper && !routine.needs_kernel &&
                          !function.hasFnAttribute(llvm::Attribute::AlwaysInline);
    // Without calls, one body can still serve several places, which is worth only what it saves.
    routine.is_call = target_.has_calls && routine.may_be_call && routine.noinline;
    routines_.push_back(std::move(routine));
    return indices_[&function] = routines_.size() - 1;
  }

  /// Disregards `noinline` on the functions that loops call.
  void inline_into_loops() {
    for (Routine& routine : llvm::reverse(routines_)) {
      if (routine.repeats) routine.noinline = false;
      for (auto part = llvm::scc_begin(routine.function); !part.isAtEnd(); ++part) {
        if (!routine.repeats && !part.hasCycle()) continue;
        for (llvm::BasicBlock* block : *part) {
          for (llvm::Instruction& instruction : *block) {
            const llvm::Function* callee = defined_callee(instruction);
            if (callee != nullptr) routines_[indices_.at(callee)].repeats = true;
          }
        }
      }
    }
  }

  /// Fills in `size` and `copies`.
  KernelSize measure(std::size_t root) {
    for (Routine& routine : routines_) {
      routine.copies = 0;
      routine.size = routine.own_size;
      for (const std::size_t callee : routine.callees) {
        routine.size += routines_[callee].is_call ? call_size : routines_[callee].size;
      }
    }
    routines_[root].copies = 1;
    KernelSize total{.inlined = routines_[root].size};
    for (const Routine& routine : llvm::reverse(routines_)) {
      if (routine.copies == 0) continue;
      total.source += routine.own_size;
      if (routine.is_call) total.inlined += routine.size;
      for (const std::size_t callee : routine.callees) {
        routines_[callee].copies += routine.is_call ? 1 : routine.copies;
      }
    }
    return total;
  }

  const Target& target_;
  std::vector<Routine> routines_;  ///< Each after those that it calls; there is no recursion.
  llvm::DenseMap<const llvm::Function*, std::size_t> indices_;
};

}  // namespace

bool may_take_lock(const llvm::Instruction& instruction) {
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
  return llvm::isa<llvm::AtomicCmpXchgInst>(instruction) ||
         (update != nullptr && update->getOperation() == llvm::AtomicRMWInst::Xchg);
}

bool is_image_primitive(const llvm::Instruction& instruction) {
  return callee_name(instruction).starts_with("__kiln_image_");
}

bool reads_image(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr || !call->doesNotAccessMemory()) return false;
  const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand());
  return assembly != nullptr ? llvm::StringRef(assembly->getAsmString()).starts_with("tex.")
                             : is_image_primitive(instruction);
}

void choose_calls(Program& program) {
  CallPlanner planner(program.target);
  for (const backend::KernelInfo& kernel : program.binary.kernels) {
    planner.plan(program.function(kernel));
  }
  planner.mark_functions();
}

}  // namespace kiln::clc
