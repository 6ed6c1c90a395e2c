#pragma once

#include "test_support.hpp"

namespace kiln::test::random_kernels {

/// Runs `kiln-clc --text --verify` with these further arguments.
inline Outcome run_compiler(const std::string& source, const std::vector<std::string>& arguments) {
  const TempFolder folder;
  write_file(folder / "source.cl", source);
  std::vector<std::string> command{"sh", "-c", R"(exec "$@" < source.cl)", "sh"};
  command.insert(command.end(), {build_path("bin/kiln-clc"), "--text", "--verify"});
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run(command, {}, folder.path());
}

}  // namespace kiln::test::random_kernels
