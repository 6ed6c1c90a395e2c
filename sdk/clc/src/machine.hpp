#pragma once

namespace llvm {
class TargetMachine;
}

namespace kiln::clc {

struct Program;

/// LLVM's NVPTX target for the program's architecture and data layout. It is the cost model for
/// every output, and the code generator for PTX. It lives as long as the process.
llvm::TargetMachine& machine_for(const Program& program);

}  // namespace kiln::clc
