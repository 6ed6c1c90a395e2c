#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kiln::support {

/// A JSON value to print. Copies are deep, and objects keep their keys in the order given.
///
/// NaN and the infinities become the strings "nan", "inf" and "-inf", and bytes that are not UTF-8
/// become U+FFFD, so every value can be printed.
class Json {
 public:
  using Members = std::initializer_list<std::pair<std::string_view, Json>>;

  Json();  ///< `null`
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(bool value);
  Json(double number);
  Json(std::int64_t number);
  Json(std::uint64_t number);
  template <std::signed_integral T>
  Json(T number) : Json(std::int64_t{number}) {}
  template <std::unsigned_integral T>
  Json(T number) : Json(std::uint64_t{number}) {}
  template <class T>
  Json(const std::vector<T>& items) : Json(array()) {
    for (const T& item : items) push(item);
  }

  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(Json other) noexcept;
  ~Json();

  static Json array();
  static Json object(Members members = {});

  /// Adds to an array.
  Json& push(Json item);
  /// Adds to an object, or replaces the member of that name.
  Json& set(std::string_view key, Json value);
  Json& set(Members members);

  /// The document, indented, with no last newline.
  [[nodiscard]] std::string dump() const;

 private:
  struct Value;
  std::unique_ptr<Value> value_;
};

}  // namespace kiln::support
