#include "module_compiler.hpp"

#include <fmt/core.h>

#include <kiln/device_info.hpp>
#include <mutex>

#include "steps.hpp"

namespace kiln::spirv {
namespace {

/// Runs `steps`, and puts `subject` before the message of any failure.
template <class Steps>
auto naming_failures(const std::string& subject, const Steps& steps) {
  try {
    return steps();
  } catch (const std::runtime_error& error) {
    throw Error(ErrorCode::build_failed, fmt::format("{}: error: {}", subject, error.what()));
  }
}

/// Validates and reflects a user's module.
backend::Binary package(Words words, const Target& target) {
  Variant variant{.driver = target.driver, .needs = validate(words, target)};
  const std::uint32_t bindings = renumber_bindings(words);
  std::vector<Entry> entries = reflect(words, target);
  std::optional<Words> split = read_grid_from(bindings, words);
  variant.modules.push_back(std::move(words));
  if (split && target.has("push_descriptors")) {
    validate(*split, target);
    variant.modules.push_back(std::move(*split));
  }

  backend::Binary binary;
  for (auto& [kernel, layout] : entries) {
    if (variant.modules.size() > 1 && layout.descriptor_count() < max_descriptors) {
      layout.split_module = 1;
      layout.grid_binding = bindings;
    }
    kernel.data = layout.encode();
    binary.kernels.push_back(std::move(kernel));
  }
  binary.image = Image{{std::move(variant)}}.encode();
  return binary;
}

class Compiler final : public ModuleCompiler {
 public:
  [[nodiscard]] backend::Binary compile_shader(const backend::Snapshot& snapshot,
                                               const Target& target) const override {
    if (snapshot.language == language::spirv) {
      return naming_failures(snapshot.name, [&] {
        if (!snapshot.options.empty()) throw std::runtime_error("SPIR-V takes no options");
        Words words = words_of(snapshot.text);
        validate(words, target);
        separate_group_sizes(words);
        return package(std::move(words), target);
      });
    }
    Compiled compiled =
        compile_glsl(snapshot.text, snapshot.name, snapshot.options, snapshot.debug);
    backend::Binary binary =
        naming_failures(snapshot.name, [&] { return package(std::move(compiled.words), target); });
    binary.log = std::move(compiled.log);
    return binary;
  }

  [[nodiscard]] Module compile_generated(const backend::KernelInfo& kernel, const Target& target,
                                         bool debug) const override {
    return naming_failures("the shader generated for kernel '" + kernel.name + "'", [&] {
      Words words = compile_glsl(kernel.data, kernel.name, {}, debug).words;
      Features needs = follow_opencl_float_rules(words, target);
      needs.merge(validate(words, target));
      return Module{std::move(words), std::move(needs)};
    });
  }

  [[nodiscard]] std::string disassemble(const Words& module) const override {
    return to_assembly(module);
  }

  void warm_up() const override {
    // glslang parses its built-ins once for each version, and this is the one that kiln-clc writes.
    static std::once_flag once;
    std::call_once(once,
                   [] { compile_glsl("#version 440\nvoid main() {}\n", "empty", {}, false); });
  }
};

}  // namespace
}  // namespace kiln::spirv

const kiln::spirv::ModuleCompiler* kiln_spirv_compiler_1() {
  static const kiln::spirv::Compiler compiler;
  return &compiler;
}
