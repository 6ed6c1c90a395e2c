#pragma once

#include <kiln/kiln.hpp>
#include <string>

// The cache's tests all build one kernel, whose result shows which source it was compiled from.
namespace kiln::test {

inline std::string answer_text(const std::string& expression) {
  return "kernel void answer(global int* out) { out[0] = " + expression + "; }\n";
}

inline Source answer_source(int answer) {
  return Source::string(answer_text(std::to_string(answer)), "answer.cl");
}

inline int answer_of(const Program& program) {
  const Buffer<int> out = program.device().zeros<int>(1);
  program.device().queue().launch(program.kernel("answer"), 1, out);
  return out.read()[0];
}

}  // namespace kiln::test
