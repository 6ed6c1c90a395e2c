#include "machine.hpp"
#include "targets/ptx/passes.hpp"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace kiln::clc::ptx {

void write_ptx(Program& program) {
  llvm::Module& module = program.module;
  llvm::TargetMachine& machine = machine_for(program);
  module.setTargetTriple(machine.getTargetTriple().str());
  if (!program.request.debug) llvm::StripDebugInfo(module);
  // The user's names may be words that PTX reserves, or hold letters that it lacks.
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.hasLocalLinkage()) variable.setName("__kiln_data");
  }

  llvm::SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  llvm::legacy::PassManager passes;
  passes.add(new llvm::TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
  if (machine.addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile)) {
    throw std::logic_error("this LLVM cannot write PTX");
  }
  passes.run(module);
  program.binary.image = text.str();
}

void rewrite_lines(Program& program, llvm::function_ref<std::string(llvm::StringRef)> rewrite) {
  std::string text;
  for (const llvm::StringRef line :
       llvm::split(llvm::StringRef(program.binary.image).rtrim('\n'), '\n')) {
    text += rewrite(line) + '\n';
  }
  program.binary.image = std::move(text);
}

}  // namespace kiln::clc::ptx
