#include "compile.hpp"
#include "process_limits.hpp"

#include <kiln/backend/checks.hpp>

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/thread.h>

#include <cstdio>
#include <cstdlib>

namespace kiln::clc {
namespace {

constexpr const char* usage = R"(Usage: kiln-clc --output=reflection|ptx|glsl [OPTION]... [FILE]

Compiles OpenCL C, from FILE or standard input, for a Kiln plugin. Applications never need to run
it themselves. kiln/backend/opencl_c.hpp lists the features, and the versions that an output may
name, as in ptx@1. The outputs check-cu and check-comp only check that the macros of CUDA C++ or
GLSL are of a sane size.

  --feature=NAME[=VALUE]  something that the device has, such as sm=90
  --option=OPTION         an OpenCL build option, such as -cl-fast-relaxed-math
  --include=FOLDER        search there for headers
  --name=NAME             what diagnostics call the source
  --check=bounds|all      make kernels report faults, as kiln/backend/checks.hpp describes
  --debug                 keep line numbers in the code
  --fields                report the fields of the structs that kernels take
  --text                  print for people, not in Kiln's binary form
  --stop-after=PASS       print the LLVM IR that this pass leaves
  --verify                check the IR after every pass

KILN_CLC_MEMORY caps its memory; the default is 4G. It ends when its parent does.

Exit status: 0 done, 1 the source does not build, 2 wrong usage, 3 a fault in kiln-clc, 4 out of
memory.
)";

std::string signature(const backend::KernelInfo& kernel) {
  std::string text;
  for (const Parameter& parameter : kernel.parameters) {
    if (parameter.name == backend::check_report_parameter) break;
    if (!text.empty()) text += ", ";
    if (parameter.kind == ParameterKind::local) text += "local ";
    text += parameter.type_name + " " + parameter.name;
  }
  return kernel.name + "(" + text + ")";
}

std::string as_text(const backend::Binary& binary, const Request& request) {
  // The image of GLSL kernels is their constant data.
  std::string text = request.output == "glsl" && request.stop_after.empty() ? "" : binary.image;
  for (const backend::KernelInfo& kernel : binary.kernels) {
    text += "// " + signature(kernel) + "\n" + kernel.data;
  }
  return text;
}

int run(std::span<const std::string_view> arguments) {
  if (arguments.size() == 1 && arguments[0] == "--help") {
    std::fputs(usage, stdout);
    return 0;
  }
  try {
    const Request request = parse_command_line(arguments);
    if (request.output.empty()) throw std::invalid_argument("--output is missing");
    const auto source = llvm::MemoryBuffer::getFileOrSTDIN(request.file);
    if (!source) {
      throw BuildError("error: cannot read '" + request.file + "': " + source.getError().message() +
                       "\n");
    }

    const backend::Binary binary = compile(request, (*source)->getBuffer().str());
    const bool text = request.text || !request.stop_after.empty();
    if (text) std::fputs(binary.log.c_str(), stderr);
    const std::string output = text ? as_text(binary, request) : backend::encode(binary);
    if (std::fwrite(output.data(), 1, output.size(), stdout) != output.size() ||
        std::fflush(stdout) != 0) {
      throw std::runtime_error("cannot write to standard output");
    }
    return 0;
  } catch (const BuildError& error) {
    std::fputs(error.what(), stderr);
    return 1;
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "kiln-clc: %s; see --help\n", error.what());
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kiln-clc: %s\n", error.what());
    return 3;
  }
}

}  // namespace
}  // namespace kiln::clc

int main(int argc, char** argv) {
  // Clang recurses once for each term of an expression, and generated kernels have long ones.
  constexpr unsigned stack_bytes = 512U << 20;
  try {
    kiln::clc::cap_memory(stack_bytes);
  } catch (const kiln::Error& error) {
    std::fprintf(stderr, "kiln-clc: %s\n", error.what());
    return 2;
  }
  const std::vector<std::string_view> arguments(argv + 1, argv + argc);
  const llvm::thread worker(std::optional<unsigned>{stack_bytes}, [&] {
    const int status = kiln::clc::run(arguments);
    std::fflush(nullptr);
    std::_Exit(status);  // LLVM's static destructors would only take time.
  });
  kiln::clc::end_with_parent();
}
