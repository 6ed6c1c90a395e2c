#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "c_api/status.hpp"

namespace kiln::c_api {

/// Owns the strings and arrays that C structs point to.
class Arena {
 public:
  template <class T>
  T* keep(T value) {
    Kept kept(new T(std::move(value)), [](void* held) { delete static_cast<T*>(held); });
    return static_cast<T*>(kept_.emplace_back(std::move(kept)).get());
  }

  /// What `convert` makes of each of `values`.
  template <class Values, class Convert>
  const auto* array(const Values& values, const Convert& convert) {
    using T = decltype(convert(*values.begin()));
    Kept kept(new T[values.size()], [](void* held) { delete[] static_cast<T*>(held); });
    T* items = static_cast<T*>(kept_.emplace_back(std::move(kept)).get());
    std::transform(values.begin(), values.end(), items, convert);
    return items;
  }

  char* text(std::string value) { return keep(std::move(value))->data(); }

  kiln_bytes bytes(std::string value) {
    const std::size_t size = value.size();
    return {text(std::move(value)), size};
  }

  template <class Strings>
  kiln_strings strings(const Strings& values) {
    return {array(values, [&](const std::string& value) { return text(value); }), values.size()};
  }

  template <class Pairs>
  kiln_pairs pairs(const Pairs& values) {
    const auto convert = [&](const auto& pair) {
      return kiln_pair{text(pair.first), text(pair.second)};
    };
    return {array(values, convert), values.size()};
  }

 private:
  using Kept = std::unique_ptr<void, void (*)(void*)>;
  std::vector<Kept> kept_;
};

/// Keeps `arena` until `kiln_free(result)`.
void hand_over(const void* result, Arena arena);

/// Gives the caller the struct that `body` makes with an arena, or its string.
template <class T, class Body>
kiln_status handing_over(T** result, const Body& body) noexcept {
  return giving(result, [&] {
    Arena arena;
    T* made = nullptr;
    if constexpr (std::is_same_v<T, char>) {
      made = arena.text(body());
    } else {
      made = arena.keep<T>(body(arena));
    }
    hand_over(made, std::move(arena));
    return made;
  });
}

}  // namespace kiln::c_api
