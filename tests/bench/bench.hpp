#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <kiln/kiln.hpp>
#include <optional>
#include <string>
#include <vector>

// The harness of `kiln-bench NAME`. It turns the drivers' own caches off and points Kiln's at a
// fresh folder, unless `--keep-cache` is given to measure what the tuner has stored.
namespace kiln::bench {

enum class Better { lower, higher };

/// One row of the report.
struct Result {
  std::string name;  ///< With the device where a run covers several: `launch cuda:0`.
  std::string unit;
  double kiln;
  double baseline;
  std::string baseline_name;
  Better better;
};

/// Takes one measurement, in the row's unit.
using Sample = std::function<double()>;

class Run {
 public:
  /// The device that `--device` names; without it every GPU, or every device if there is no GPU.
  /// They are not opened yet.
  std::vector<DeviceInfo> devices;
  /// `--quick`: tiny sizes and few rounds, to check that the benchmark works.
  bool quick = false;
  /// `--only TEXT`.
  std::string only;

  /// Whether `--only` lets a row of this name through. Ask before costly set-up.
  [[nodiscard]] bool wants(std::string_view name) const { return name.find(only) != name.npos; }

  /// Prints the row at once on standard error, and keeps it for the report.
  void add(Result result);

  /// Warms both sides up, samples them in turn `rounds` times, and adds and returns the medians in
  /// the `kiln` and `baseline` of `row`.
  Result compare(Result row, const Sample& kiln, const Sample& baseline, int rounds = 9);

  /// Says on standard error why something is not measured.
  static void skip(const std::string& reason);

  [[nodiscard]] const std::vector<Result>& results() const { return results_; }

 private:
  std::vector<Result> results_;
};

/// Ends the benchmark with status 1 unless `right`: a wrong result has no speed.
void require(bool right, const std::string& what);

double median(std::vector<double> values);

/// The same GPU as CUDA sees it. Throws `ErrorCode::unavailable` if it does not.
Device cuda_twin(const DeviceInfo& info);

/// A path below the build tree that the benchmark runs from.
std::filesystem::path build_path(const std::filesystem::path& relative);

/// Runs a program, from `PATH` and with no shell, and returns its exit status; or -1. What it
/// prints goes to standard error.
int run_program(std::vector<std::string> words);

/// Host time, in seconds.
template <class Work>
double seconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return Seconds(std::chrono::steady_clock::now() - start).count();
}

/// A static one adds a benchmark: `const Registration lbm("lbm", run_lbm);`.
struct Registration {
  Registration(const char* name, void (*benchmark)(Run&));
};

}  // namespace kiln::bench
