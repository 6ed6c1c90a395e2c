#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

// The suite that every backend passes. It uses the public API alone.
namespace kiln::conformance {

enum class Verdict { passed, failed, skipped };

/// The enumerator's name.
std::string_view to_string(Verdict verdict);

/// How one device fared with one rule.
struct Result {
  std::string rule;    ///< Such as `buffers: a partial write leaves its neighbours untouched`.
  std::string device;  ///< Its selector.
  Verdict verdict;
  std::string detail;  ///< What failed, or why the rule or a part of it was skipped.
};

struct Options {
  /// A plugin file whose devices to test. Empty for the installed plugins.
  std::filesystem::path plugin;
  /// Selectors. Empty for every device of `plugin` or, without one, every device found.
  std::vector<std::string> devices;
  /// A folder with the suite's kernels in the plugin's own language, as `conformance.EXTENSION`.
  /// Empty for the embedded ones, in each of OpenCL C, CUDA C++ and GLSL that a device accepts.
  std::filesystem::path kernels;
  /// Runs only the rules whose names hold this text.
  std::string only;
  /// A rule that takes longer has hung, and fails.
  std::chrono::seconds time_limit{120};
  /// Called with each result as soon as it is known.
  std::function<void(const Result&)> progress;
};

/// Runs every rule on every device, with a cache folder of its own.
///
/// The rules run in forked children, so a crash, a hang or a logged error fails one rule and the
/// rest still run. Call it before this process has started a thread, listed devices or loaded a
/// plugin. What the children print goes to standard error. Throws `kiln::Error` if the plugin
/// cannot be loaded, or there is no device, no such folder or no such rule.
std::vector<Result> run(const Options& options);

}  // namespace kiln::conformance
