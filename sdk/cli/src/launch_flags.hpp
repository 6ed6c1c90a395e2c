#pragma once

#include <kiln/kiln.hpp>
#include <optional>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "commands.hpp"

namespace kiln::cli {

/// One to three expressions, from `X[,Y[,Z]]`. Throws on bad syntax.
std::vector<std::string> parse_sizes(const std::string& text);

/// Their values, then `rest` for each missing one. Throws `UsageError`, naming `flag`.
Size3 evaluate_sizes(std::string_view flag, const std::vector<std::string>& sizes,
                     const Names& names, std::uint64_t rest);

/// What expressions may use: the macros, and `local_x` to `local_z` if the candidate has a group.
Names names_for(const Source& source, const Candidate& candidate);

/// On a CPU device, makes a crash from here on a failure that names the kernel.
void blame_crashes_on(const Device& device, const Kernel& kernel, const Context& context);

/// Which kernel `run` and `tune` launch, over what and with what, and the results they expect.
struct LaunchFlags {
  std::string kernel_name;
  std::optional<std::size_t> kernel_id;
  std::vector<std::string> global;
  std::vector<std::string> local;
  std::vector<std::string> offset;
  std::string local_memory = "0";
  bool round_up = false;
  std::vector<Assignment> arguments;
  std::vector<Assignment> expected;
  double tolerance = 1e-4;

  void add_to(Command& command);
  /// Throws `UsageError` if the flags contradict each other.
  void check() const;

  [[nodiscard]] Kernel kernel(const Program& program) const;
  [[nodiscard]] Range range(const Names& names) const;
};

/// What some buffers must hold after a launch.
class Expectations {
 public:
  Expectations(const Arguments& arguments, const LaunchFlags& flags);

  [[nodiscard]] bool empty() const { return buffers_.empty(); }
  /// Expects of a buffer what it holds now.
  void add_current(std::size_t position);
  /// Throws `ErrorCode::execution_failed`, naming the first number that differs.
  void check() const;

 private:
  const Arguments& arguments_;
  double tolerance_;
  std::vector<std::pair<std::size_t, HostData>> buffers_;
};

}  // namespace kiln::cli
