#pragma once

#include <kiln/backend/snapshot.hpp>
#include <kiln/error.hpp>

namespace kiln::plugin {

/// For a language that has no templates.
inline void check_no_name_expressions(const backend::Snapshot& snapshot) {
  if (snapshot.name_expressions.empty()) return;
  throw Error(ErrorCode::invalid_argument,
              "name expressions are for CUDA C++ templates, not ." + snapshot.language + " source");
}

}  // namespace kiln::plugin
