#pragma once

#include "test_support.hpp"

namespace kiln::test {

inline std::filesystem::path test_plugin(const std::string& name) {
  return build_path("lib/test-plugins/kiln-" + name + ".so");
}

}  // namespace kiln::test
