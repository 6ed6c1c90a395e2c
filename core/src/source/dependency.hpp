#pragma once

#include <kiln/backend/wire.hpp>
#include <string>
#include <vector>

namespace kiln::detail {

/// One thing that a build depends on, in a form that can be shown to people.
struct Dependency {
  /// Stored in histories and bundles: never renumber.
  enum class Kind { file, header, define, option, name_expression, setting, toolchain };

  Kind kind;
  std::string name;
  std::string value;  ///< For a file or header, the digest of its text; empty if it is missing.
  std::string path;   ///< Where a file or header lay. It is shown, but never compared.
};

using Dependencies = std::vector<Dependency>;

/// One line for each dependency that has changed, come or gone.
std::vector<std::string> differences(const Dependencies& before, const Dependencies& now);

void write_dependencies(backend::WireWriter& out, const Dependencies& dependencies);
Dependencies read_dependencies(backend::WireReader& in);

}  // namespace kiln::detail
