#pragma once

#include "passes/calls.hpp"
#include "program.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <optional>
#include <string>
#include <vector>

// How passes put GLSL into the IR, and other helpers that they share.
namespace kiln::clc::glsl {

using Builder = llvm::IRBuilder<>;
using llvm::Type;  // Not kiln::Type.

enum class Effect { none, reads, writes };

/// Inserts a call that the writer prints as `code`, with the arguments in place of `$0` to `$9`.
/// Each may appear only once, and `code` must bind as tightly as a function call.
llvm::Value* call_glsl(Builder& builder, const std::string& code, llvm::Type* result,
                       llvm::ArrayRef<llvm::Value*> arguments = {}, Effect effect = Effect::none);
/// The `code` of such a call.
std::optional<llvm::StringRef> glsl_code(const llvm::Instruction& instruction);

/// A `uint` that is zero, although no driver can know it. It keeps them from faulty rewrites.
inline constexpr const char* opaque_zero_code = "(launch.dimensions >> 8)";
/// The same as any scalar type.
llvm::Value* opaque_zero(Builder& builder, Type* type);

/// Adds a line ahead of the kernel's `main`, unless it is there already.
void declare(llvm::Function& kernel, const std::string& line);
std::string declarations(const llvm::Function& kernel);

/// Attributes of a kernel: a statement that starts each pass through each of its loops, with a
/// different number for `$0` in each, and one that ends its `main`, whichever way the kernel
/// leaves.
inline constexpr const char* loop_prologue_attribute = "glsl-loop-prologue";
inline constexpr const char* epilogue_attribute = "glsl-epilogue";

/// What holds a value of `type` in GLSL, or null if nothing does. An integer narrower than its
/// holder is kept zero-extended.
const char* glsl_type(const llvm::Type* type);

/// The instructions of one class, as a list that stays valid while they are replaced.
template <class T = llvm::Instruction>
std::vector<T*> all(llvm::Function& function) {
  return all_of_kind<T>(function);
}

template <class T = llvm::Instruction>
std::vector<T*> all(llvm::Module& module) {
  std::vector<T*> found;
  for (llvm::Function& function : module) llvm::append_range(found, all<T>(function));
  return found;
}

/// Erases `old`, giving its users `replacement`, which may be null if it has none.
void replace(llvm::Instruction& old, llvm::Value* replacement);
/// Erases instructions that only each other use.
void erase(const std::vector<llvm::Instruction*>& instructions);
/// Where the kernel starts.
llvm::Instruction* start_of(llvm::Function& kernel);

/// Turns constant expressions of variables' addresses into instructions.
void unfold_addresses(llvm::Module& module);

/// The pointer of a load, store or atomic; otherwise null.
llvm::Value* accessed_pointer(llvm::Instruction& instruction);

enum class Uses { reads, reads_and_writes };
/// Whether every use of `pointer` is an access at some offset, so that it never mixes with others.
bool is_only_accessed(const llvm::Value& pointer, Uses allowed);

/// A private pointer to `size` bytes of constant memory at `source`, to stand in for `original`.
/// Makes a copy unless every use of `original` is a read.
llvm::Value* private_view(Builder& builder, const llvm::Value& original, llvm::Value* source,
                          std::uint64_t size, llvm::Align alignment);

/// A string of bits, lowest first, put together from values and read back as other types.
class Bits {
 public:
  explicit Bits(Builder& builder) : builder_(builder) {}

  /// Takes a scalar or a vector.
  void append(llvm::Value* value);
  /// Bits past the end read as zero.
  llvm::Value* read(llvm::Type* type, unsigned first = 0);

 private:
  [[nodiscard]] llvm::IntegerType* integer_like(llvm::Type* type) const;

  Builder& builder_;
  std::vector<llvm::Value*> parts_;
};

}  // namespace kiln::clc::glsl
