#pragma once

#include <string>
#include <vector>

#include "source/dependency.hpp"
#include "store/store.hpp"

namespace kiln::detail {

/// Throws `ErrorCode::bad_format`.
std::vector<Dependencies> decode_history(std::string_view payload);

/// The dependencies of the last few compiles of the programs of one name, which explain a miss.
///
/// Several are kept because an application builds variants in turn, and hits write nothing: the
/// build that a user thinks of as the previous one is the most alike, not always the last.
class BuildHistory {
 public:
  BuildHistory(Store& store, const std::string& name);

  /// How a build differs from the most alike of the recorded ones. Never empty.
  [[nodiscard]] std::vector<std::string> explain(const Dependencies& dependencies) const;
  void record(Dependencies dependencies);

 private:
  Store& store_;
  std::string name_;
  EntryId id_;
  std::vector<Dependencies> builds_;  // Newest first.
};

}  // namespace kiln::detail
