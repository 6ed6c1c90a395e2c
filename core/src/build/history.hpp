#pragma once

#include <string>
#include <vector>

#include "build/facts.hpp"
#include "cache/store.hpp"

namespace kiln::detail {

/// Throws `ErrorCode::bad_format`.
std::vector<Facts> decode_history(std::string_view payload);

/// The facts of the last few compiles of the programs of one name, which explain a miss.
///
/// Several are kept because an application builds variants in turn, and hits write nothing: the
/// build that a user thinks of as the previous one is the most alike, not always the last.
class BuildHistory {
 public:
  BuildHistory(Store& store, const std::string& name);

  /// How a build differs from the most alike of the recorded ones. Never empty.
  [[nodiscard]] std::vector<std::string> explain(const Facts& facts) const;
  void record(Facts facts);

 private:
  Store& store_;
  std::string name_;
  EntryId id_;
  std::vector<Facts> builds_;  // Newest first.
};

}  // namespace kiln::detail
