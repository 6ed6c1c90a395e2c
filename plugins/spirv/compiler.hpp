#pragma once

#include <kiln/backend/binary.hpp>
#include <kiln/backend/snapshot.hpp>

#include "format/target.hpp"
#include "shader_compiler/module_compiler.hpp"

namespace kiln::spirv {

/// The file spirv-compiler.so, beside the plugin. It may be missing.
const std::string& compiler_path();

/// Opens that file on first use. Throws `ErrorCode::unavailable`.
const ModuleCompiler& module_compiler();

/// Builds OpenCL C, GLSL or SPIR-V. Throws `ErrorCode::build_failed` with the log.
backend::Binary compile_program(const backend::Snapshot& snapshot, const Target& target);

}  // namespace kiln::spirv
