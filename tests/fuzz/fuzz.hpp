#pragma once

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <kiln/error.hpp>
#include <string_view>

namespace kiln::fuzz {

/// Each fuzzer defines this. It may throw `kiln::Error`, and fail in no other way.
void read(std::string_view input);

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::cerr << "broken: " << what << '\n';
  std::abort();
}

/// Calls `action`, which may refuse its input.
template <class Action>
void attempt(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    require(*error.what() != '\0', "a refusal gives its reason");
  }
}

}  // namespace kiln::fuzz
