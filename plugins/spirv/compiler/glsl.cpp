#include <fmt/core.h>

#include <algorithm>
#include <shaderc/shaderc.hpp>

#include "steps.hpp"

namespace kiln::spirv {
namespace {

/// The `#version` directive on `line`, without any comment after it; empty if there is none.
std::string_view version_directive(std::string_view line) {
  const std::size_t hash = line.find_first_not_of(" \t");
  if (hash == std::string_view::npos || line[hash] != '#') return {};
  const std::size_t name = line.find_first_not_of(" \t", hash + 1);
  if (name == std::string_view::npos || !line.substr(name).starts_with("version")) return {};
  return line.substr(0, line.find('/'));
}

void apply_option(shaderc::CompileOptions& settings, const std::string& option) {
  if (option == "-w") {
    settings.SetSuppressWarnings();
  } else if (option == "-Werror") {
    settings.SetWarningsAsErrors();
  } else if (option == "-g") {
    settings.SetGenerateDebugInfo();
  } else if (option != "-O" && option != "-O0" && option != "-Os") {
    // Those three change nothing: the driver optimises, and shaderc would drop parameter names.
    throw Error(
        ErrorCode::build_failed,
        fmt::format("GLSL has no option '{}'; it takes -D, -I, -O, -g, -w and -Werror", option));
  }
}

}  // namespace

std::string with_version_first(std::string_view text) {
  std::string version;
  std::string rest;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    const std::string_view directive = version_directive(line);
    if (version.empty()) version = directive;
    rest.append(line.substr(directive.size())).push_back('\n');
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return (version.empty() ? "#version 460" : version) + "\n#line 1\n" + rest;
}

Compiled compile_glsl(const std::string& text, const std::string& name,
                      const std::vector<std::string>& options, bool debug) {
  // Never destroyed: glslang drops its tables of built-ins with the last compiler.
  static const shaderc::Compiler& compiler = *new shaderc::Compiler;
  shaderc::CompileOptions settings;
  settings.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
  if (debug) settings.SetGenerateDebugInfo();
  for (const std::string& option : options) apply_option(settings, option);
  const shaderc::SpvCompilationResult result =
      compiler.CompileGlslToSpv(text, shaderc_compute_shader, name.c_str(), settings);
  if (result.GetCompilationStatus() != shaderc_compilation_status_success) {
    throw Error(ErrorCode::build_failed, result.GetErrorMessage());
  }
  return {Words(result.begin(), result.end()), result.GetErrorMessage()};
}

}  // namespace kiln::spirv
