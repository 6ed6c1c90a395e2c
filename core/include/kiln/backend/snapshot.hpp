#pragma once

#include <string>
#include <vector>

namespace kiln::backend {

/// A program's source as a compiler sees it.
struct Snapshot {
  std::string language;
  std::string name;
  /// The defines, pieces and user headers, joined with `#line` directives. PTX and SPIR-V come as
  /// they are.
  std::string text;
  std::vector<std::string> options;
  std::vector<std::string> name_expressions;
  std::vector<std::string> include_folders;  ///< Empty unless macros name some includes.
  bool debug = false;                        ///< Keep line numbers.
};

}  // namespace kiln::backend
