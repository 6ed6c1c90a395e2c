#pragma once

#include <kiln/parameter.hpp>
#include <map>
#include <optional>

#include "source_text.hpp"

namespace kiln::cuda {

/// The structs whose layout a source's text leaves in no doubt: defined once, with no attribute,
/// base or function, and holding only numbers, vectors, pointers, such structs and arrays of those.
class PlainStructs {
 public:
  /// Borrows the text behind `tokens`.
  explicit PlainStructs(Tokens tokens);

  /// See `Kernel::fields`. Empty unless the parameter is one of them, or points to one.
  [[nodiscard]] std::vector<StructField> fields_of(const Parameter& parameter) const;

 private:
  struct Layout {
    Type type;
    std::uint64_t alignment = 1;
    std::vector<StructField> fields;
  };

  [[nodiscard]] std::optional<Layout> named(Tokens type) const;
  [[nodiscard]] std::optional<Layout> lay_out(Tokens body) const;
  [[nodiscard]] bool add_members(Layout& whole, Tokens statement) const;

  std::map<std::string_view, Layout> layouts_;
};

}  // namespace kiln::cuda
