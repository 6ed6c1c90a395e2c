#pragma once

#include <set>
#include <vector>

namespace llvm {
class BasicBlock;
class Function;
}  // namespace llvm

namespace kiln::clc::vulkan {

/// A piece of control flow without `goto`.
///
/// A jump that is not an `if`, a `break` or the end of a loop's body sets its target's flag, and
/// falls past other blocks, each of which is guarded by its own flag.
struct Statement {
  enum class Kind {
    block,       ///< The instructions of `block`, without its phis and its branch.
    edge,        ///< The values that the phis of `target` take from `block`.
    branch,      ///< `body` or `otherwise`, by the condition that ends `block`.
    loop,        ///< `body` for ever; `block` is the header.
    leave,       ///< `break`.
    clear_flag,  ///< Of `block`; comes before any jump to it.
    set_flag,    ///< Of `block`.
    guard,       ///< `body`, if the flag of `block` is set.
  };

  Kind kind;
  const llvm::BasicBlock* block = nullptr;
  const llvm::BasicBlock* target = nullptr;
  bool unroll = true;  ///< Whether a driver may unroll the loop.
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
};

struct Structure {
  std::vector<Statement> statements;
  /// The blocks whose flags a guard tests. No other flag needs to exist.
  std::set<const llvm::BasicBlock*> flagged;
};

/// Each block appears once, so work-items that part meet again where they would in the source.
/// Loops must be reducible and in LLVM's simple form, and there must be no `switch`. Throws
/// `BuildError` if loops nest deeper than drivers can follow.
Structure find_structure(llvm::Function& kernel);

}  // namespace kiln::clc::vulkan
