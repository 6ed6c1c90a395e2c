#pragma once

#include "targets/vulkan/ir.hpp"

#include <string>

namespace kiln::clc::vulkan {

/// Prints the values of one kernel.
class Expressions {
 public:
  /// Throws `BuildError` if an instruction has a type that GLSL cannot hold.
  explicit Expressions(const llvm::Function& kernel);

  /// False if the instruction is printed inside its one user, or has no value.
  [[nodiscard]] bool has_variable(const llvm::Instruction& instruction) const;
  /// Whether the instruction is a statement of its block.
  [[nodiscard]] bool is_statement(const llvm::Instruction& instruction) const;
  /// The type and name of the instruction's variable.
  [[nodiscard]] std::string declaration(const llvm::Instruction& instruction) const;

  /// A variable, a literal or an expression that needs no parentheses round it.
  [[nodiscard]] std::string use(const llvm::Value* value) const;
  /// What the instruction computes. Throws `BuildError` if GLSL has no such operation.
  [[nodiscard]] std::string compute(const llvm::Instruction& instruction) const;

 private:
  [[nodiscard]] std::string as_unsigned(const llvm::Value* value) const;
  [[nodiscard]] std::string as_signed(const llvm::Value* value) const;
  [[nodiscard]] std::string binary(const llvm::Instruction& instruction) const;
  [[nodiscard]] std::string compare(const llvm::CmpInst& comparison) const;
  [[nodiscard]] std::string convert(const llvm::CastInst& cast) const;
  [[nodiscard]] std::string substitute(llvm::StringRef code, const llvm::User& call) const;

  llvm::DenseMap<const llvm::Value*, unsigned> variables_;
  /// For each instruction that is printed inside its user, how deep its expression is.
  llvm::DenseMap<const llvm::Value*, unsigned> depths_;
};

}  // namespace kiln::clc::vulkan
