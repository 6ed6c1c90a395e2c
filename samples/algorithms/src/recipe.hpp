#pragma once

#include <initializer_list>
#include <kiln/algorithms.hpp>
#include <string>
#include <string_view>

#include "operands.hpp"
#include "shape.hpp"

namespace kiln::algorithms {

/// The unsigned type of 1, 2, 4 or 8 bytes.
Type unsigned_type(std::size_t bytes);
/// The widest of those that an element of this size is made of.
Type word_of(std::size_t element_size);
/// What an operator's `T` is for elements of this type.
Type computed_type(const Type& stored);

/// Puts a program together: the user's text, then the macros that the kernels ask for, then the
/// kernels. In that order the user's macros cannot replace those.
class Recipe {
 public:
  Recipe(const Operands& operands, const Shape& shape) : operands_(operands), shape_(shape) {}

  /// Each of these three chooses the tile. One must be called.
  void combine(const Type& input, const Type& output, const Operator& op);
  void test(const Type& input, const Predicate& predicate);
  void divide(std::size_t rows, std::size_t pack);

  void define(std::string_view name, std::string_view value = {});
  void define(std::string_view name, std::size_t value) { define(name, std::to_string(value)); }
  /// WORD and WORDS.
  void define_words(std::size_t element_size);

  /// Of group.cl and these files. Call it once.
  [[nodiscard]] Program build(std::initializer_list<std::string_view> files);

  [[nodiscard]] std::size_t tiles(std::size_t elements) const { return divide_up(elements, tile_); }
  /// A group for each tile, and at least one.
  [[nodiscard]] Range range(std::size_t elements) const;

 private:
  void declare_t(const Type& type, const std::string& definitions);
  void add_function(std::string_view head, std::string_view name, const std::string& expression);
  void define_stored(const std::string& macro, const Type& type, std::size_t pack);

  const Operands& operands_;
  Shape shape_;
  Source source_;
  std::string macros_;
  std::string subject_;  ///< The user's text, for errors.
  std::size_t tile_ = 0;
};

}  // namespace kiln::algorithms
