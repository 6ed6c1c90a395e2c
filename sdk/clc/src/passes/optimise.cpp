#include "passes/optimise.hpp"

#include "passes/calls.hpp"
#include "passes/passes.hpp"

#include <kiln/backend/opencl_c.hpp>

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/Module.h>

namespace kiln::clc {
namespace {

bool has_loop(const llvm::Function* function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(*function, back_edges);
  return !back_edges.empty();
}

/// A pragma overrides these.
void allow_unrolling_in_part(bool known_counts, bool other_counts) {
  set_llvm_option("unroll-allow-partial", known_counts ? "true" : "false");
  set_llvm_option("unroll-runtime", other_counts ? "true" : "false");
}

void unroll_in_part(Program& program) {
  allow_unrolling_in_part(/*known_counts=*/true, /*other_counts=*/false);
  run_llvm(program, "function(loop-mssa(licm),instsimplify,loop-unroll<O3>)");
  // By four, as NVIDIA's compiler does with bodies of this size.
  allow_unrolling_in_part(/*known_counts=*/false, /*other_counts=*/true);
  set_llvm_option("unroll-max-count", "4");
  set_llvm_option("unroll-partial-threshold", "160");
  run_llvm(program,
           "function(loop-unroll<O3>,infer-alignment,instcombine<no-verify-fixpoint>,"
           "loop-mssa(licm),instsimplify,simplifycfg)");
}

}  // namespace

void forbid_sinking() {
  set_llvm_option("instcombine-code-sinking", "false");
  set_llvm_option("disable-machine-sink", "true");
}

// LLVM moves a polynomial down to the block that uses its value, but not the loads of its
// coefficients. Past the branches of a few more calls, those fill every register.
void limit_sinking(Program& program) {
  const auto is_branching_maths = [](const llvm::Function& function) {
    return function.getReturnType()->isFloatingPointTy() && function.size() > 1 &&
           !function.getName().starts_with(user_prefix);
  };
  if (llvm::any_of(program.module, is_branching_maths)) forbid_sinking();
}

void scalarise(Program& program) { run_llvm(program, "function(nvvm-reflect,scalarizer)"); }

void optimise_scalars(Program& program) {
  // Aligned arrays let neighbouring accesses merge into one of 16 bytes.
  const llvm::Align wide(backend::local_alignment);
  for (llvm::GlobalVariable& variable : program.module.globals()) {
    if (variable.getValueType()->isArrayTy() && variable.getAlign().valueOrOne() < wide) {
      variable.setAlignment(wide);
    }
  }
  set_llvm_option("unroll-threshold", "1200");
  set_llvm_option("pragma-unroll-threshold", "131072");
  // A GPU gains nothing from vectors, and LLVM 19 gets some wrong: it narrows them too far, and
  // cannot write PTX for others.
  for (const char* option : {"vectorize-loops", "interleave-loops", "vectorize-slp"}) {
    set_llvm_option(option, "false");
  }
  allow_unrolling_in_part(/*known_counts=*/false, /*other_counts=*/false);
  unroll_array_loops(program);
  limit_wide_loops(program);
  run_llvm(program, "default<O3>");
  if (llvm::none_of(defined_functions(program.module), has_loop)) return;
  run_llvm(program, "function(loop-simplify,lcssa)");
  keep_sums_in_registers(program);
  limit_tile_loops(program);
  unroll_in_part(program);
}

void optimise(Program& program) {
  scalarise(program);
  optimise_scalars(program);
}

}  // namespace kiln::clc
