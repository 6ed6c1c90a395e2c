#include "targets/vulkan/glsl/write_shaders.hpp"
#include "embedded/glsl_prelude.hpp"
#include "targets/vulkan/glsl/declarations.hpp"
#include "targets/vulkan/glsl/expressions.hpp"
#include "targets/vulkan/glsl/spelling.hpp"
#include "targets/vulkan/glsl/structure.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <kiln/backend/opencl_c.hpp>

namespace kiln::clc::vulkan {

using namespace llvm;

namespace {

std::string line_directive(unsigned number, StringRef file) {
  // GLSL's strings have no escapes, and glslang bounds the length of a token.
  std::string name = file.take_back(1000).str();
  std::ranges::replace_if(
      name, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; }, '_');
  return "#line " + std::to_string(number) + " \"" + name + "\"\n";
}

/// Prints the body of `main`.
class BodyWriter {
 public:
  BodyWriter(Function& kernel, bool keeps_lines)
      : kernel_(kernel), expressions_(kernel), structure_(find_structure(kernel)) {
    const DISubprogram* source = kernel.getSubprogram();
    if (keeps_lines && source != nullptr) {
      place_ = line_directive(source->getLine(), source->getFilename());
    }
  }

  std::string write() {
    std::string text;
    if (has_mark(kernel_, Mark::ends_spare_lanes)) {
      // In a group that is one wide, the driver takes the first ID for zero.
      text = line(1, "if (gl_LocalInvocationID.x >= gl_WorkGroupSize.x) return;") +
             line(1,
                  "if (gl_SubgroupInvocationID >= "
                  "gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z) return;");
    }
    for (const std::string& array : declare_private_arrays(kernel_)) text += line(1, array);
    for (const Instruction& instruction : instructions(kernel_)) {
      if (expressions_.has_variable(instruction) && outlives_block(instruction)) {
        text += line(1, expressions_.declaration(instruction) + ";");
      }
    }
    text += write(structure_.statements, 1);
    return text + cut_loop_report();
  }

 private:
  /// What the optimiser made or merged has no line, and keeps the one before.
  void move_to(const Instruction& instruction) {
    const DILocation* location = instruction.getDebugLoc().get();
    if (place_.empty() || location == nullptr || location->getLine() == 0) return;
    place_ = line_directive(location->getLine(), location->getFilename());
  }

  [[nodiscard]] std::string line(unsigned depth, const std::string& text) const {
    return place_ + std::string(2 * depth, ' ') + text + '\n';
  }

  [[nodiscard]] std::string braced(unsigned depth, const std::string& head,
                                   const std::string& body) const {
    return line(depth, head + " {") + body + line(depth, "}");
  }

  std::string loop_guard(unsigned depth) {
    if (!has_mark(kernel_, Mark::guards_loops)) return "";
    // A test that an outer loop had already made would be optimised away.
    return line(depth, "if (launch.dimensions == 4u + " + std::to_string(serial_++) + "u) break;");
  }

  [[nodiscard]] std::string cut_loop_report() const {
    if (!has_mark(kernel_, Mark::reports_cut_loops)) return "";
    return line(1, std::string("report_cut_loops(launch.status, ") + opaque_zero + ", " +
                       std::to_string(backend::status_loop_cut_short) + "u);");
  }

  static bool outlives_block(const Instruction& instruction) {
    return isa<PHINode>(instruction) || instruction.isUsedOutsideOfBlock(instruction.getParent());
  }

  std::string flag(const BasicBlock* block) {
    return "to" + std::to_string(flags_.try_emplace(block, flags_.size()).first->second);
  }

  std::string write(const std::vector<Statement>& statements, unsigned depth) {
    std::string text;
    for (const Statement& statement : statements) text += write(statement, depth);
    return text;
  }

  std::string write(const Statement& statement, unsigned depth) {
    const bool flagged = structure_.flagged.contains(statement.block);
    switch (statement.kind) {
      case Statement::Kind::block:
        return write_block(*statement.block, depth);
      case Statement::Kind::edge:
        return write_edge(*statement.block, *statement.target, depth);
      case Statement::Kind::branch:
        return write_branch(statement, depth);
      case Statement::Kind::loop:
        return braced(depth, statement.unroll ? "for (;;)" : "[[dont_unroll]] for (;;)",
                      loop_guard(depth + 1) + write(statement.body, depth + 1));
      case Statement::Kind::leave:
        return line(depth, "break;");
      case Statement::Kind::clear_flag:
        return flagged ? line(depth, "bool " + flag(statement.block) + " = false;") : "";
      case Statement::Kind::set_flag:
        return flagged ? line(depth, flag(statement.block) + " = true;") : "";
      case Statement::Kind::guard:
        return braced(depth, "if (" + flag(statement.block) + ")",
                      write(statement.body, depth + 1));
    }
    llvm_unreachable("every kind is handled");
  }

  std::string write_block(const BasicBlock& block, unsigned depth) {
    std::string text;
    for (const Instruction& instruction : block) {
      if (!expressions_.is_statement(instruction)) continue;
      move_to(instruction);
      std::string statement;
      if (expressions_.has_variable(instruction)) {
        statement = outlives_block(instruction) ? expressions_.use(&instruction)
                                                : expressions_.declaration(instruction);
        statement += " = ";
      }
      text += line(depth, statement + expressions_.compute(instruction) + ";");
    }
    return text;
  }

  // Phis take their values all at once, so one that another reads is saved first.
  std::string write_edge(const BasicBlock& from, const BasicBlock& to, unsigned depth) {
    std::string saves;
    std::string copies;
    for (const PHINode& phi : to.phis()) {
      const Value* value = phi.getIncomingValueForBlock(&from);
      if (value == &phi || isa<UndefValue>(value) || !expressions_.has_variable(phi)) continue;
      std::string source = expressions_.use(value);
      const auto* other = dyn_cast<PHINode>(value);
      if (other != nullptr && other->getParent() == &to && other->comesBefore(&phi)) {
        const std::string saved = "old" + std::to_string(serial_++);
        saves += line(depth,
                      (Twine(glsl_type(phi.getType())) + " " + saved + " = " + source + ";").str());
        source = saved;
      }
      copies += line(depth, expressions_.use(&phi) + " = " + source + ";");
    }
    return saves + copies;
  }

  std::string write_branch(const Statement& branch, unsigned depth) {
    const std::string condition =
        expressions_.use(cast<BranchInst>(branch.block->getTerminator())->getCondition());
    const std::string body = write(branch.body, depth + 1);
    const std::string otherwise = write(branch.otherwise, depth + 1);
    move_to(*branch.block->getTerminator());
    if (otherwise.empty()) return body.empty() ? "" : braced(depth, "if (" + condition + ")", body);
    if (body.empty()) return braced(depth, "if (!" + condition + ")", otherwise);
    return line(depth, "if (" + condition + ") {") + body + braced(depth, "} else", otherwise);
  }

  Function& kernel_;
  Expressions expressions_;
  Structure structure_;
  DenseMap<const BasicBlock*, unsigned> flags_;
  unsigned serial_ = 0;
  std::string place_;  ///< The directive that goes before each line, if lines are kept.
};

/// The head of `prelude.glsl`, and those of its sections that `code` needs.
std::string prelude_for(const std::string& code) {
  SmallVector<StringRef> sections;
  StringRef(embedded::glsl_prelude()).split(sections, "\n//: ");
  std::string needed;
  for (const StringRef section : reverse(drop_begin(sections))) {
    const auto [name, text] = section.split('\n');
    if (StringRef(code).contains(name) || StringRef(needed).contains(name)) needed.insert(0, text);
  }
  return sections.front().drop_front(sections.front().find("#version")).str() + needed;
}

}  // namespace

void write_shaders(Program& program) {
  for (backend::KernelInfo& kernel : program.binary.kernels) {
    Function& function = program.function(kernel);
    const bool keeps_lines = program.request.debug;
    std::string code = declarations(program, kernel);
    if (keeps_lines) code += "#extension GL_GOOGLE_cpp_style_line_directive : require\n";
    code += "\nvoid main() {\n" + BodyWriter(function, keeps_lines).write() + "}\n";
    kernel.data = prelude_for(code) + code;
  }
}

}  // namespace kiln::clc::vulkan
