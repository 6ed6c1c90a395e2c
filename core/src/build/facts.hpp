#pragma once

#include <kiln/backend/wire.hpp>
#include <string>
#include <vector>

namespace kiln::detail {

/// One thing that a build depends on, in a form that can be shown to people.
struct Fact {
  /// Stored in histories and bundles: never renumber.
  enum class Kind { file, header, define, option, name_expression, setting, toolchain };

  Kind kind;
  std::string name;
  std::string value;  ///< For a file or header, the digest of its text; empty if it is missing.
  std::string path;   ///< Where a file or header lay. It is shown, but never compared.
};

using Facts = std::vector<Fact>;

/// One line for each fact that has changed, come or gone.
std::vector<std::string> differences(const Facts& before, const Facts& now);

void write_facts(backend::WireWriter& out, const Facts& facts);
Facts read_facts(backend::WireReader& in);

void write_strings(backend::WireWriter& out, const std::vector<std::string>& strings);
std::vector<std::string> read_strings(backend::WireReader& in);

/// The strings with commas between them.
std::string comma_separated(const std::vector<std::string>& strings);

}  // namespace kiln::detail
