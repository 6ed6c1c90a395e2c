#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::clc {

/// A fault in the user's source or options. `what()` is the build log.
class BuildError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What a plugin says of its device; `kiln/backend/opencl_c.hpp` lists the names.
class Features {
 public:
  /// Takes `NAME` or `NAME=VALUE`. Throws `std::invalid_argument` for what it does not understand.
  void add(std::string_view feature);

  [[nodiscard]] bool has(std::string_view name) const { return !all(name).empty(); }
  /// The value of each feature of that name, in order.
  [[nodiscard]] std::vector<std::string> all(std::string_view name) const;
  /// The last value given, or an empty string.
  [[nodiscard]] std::string text(std::string_view name) const;
  /// Throws `BuildError` if the feature is given and is not a number.
  [[nodiscard]] std::uint64_t number(std::string_view name, std::uint64_t otherwise) const;

 private:
  std::vector<std::pair<std::string, std::string>> features_;
};

/// What kernels look for as they run; see `kiln/backend/checks.hpp`.
enum class Checks { none, bounds, all };

/// The command line.
struct Request {
  std::string output;             ///< `reflection`, `ptx` or `glsl`.
  std::string name = "<source>";  ///< What diagnostics call the text before its first `#line`.
  std::string file = "-";         ///< Of the source; `-` is standard input.
  Features features;
  std::vector<std::string> options;  ///< OpenCL build options, a word each.
  std::vector<std::string> include_directories;
  Checks checks = Checks::none;
  bool debug = false;      ///< Keep line numbers in the code.
  bool fields = false;     ///< Report the fields of structs, which Kiln 1.0 cannot read.
  bool text = false;       ///< Print the code for people.
  bool verify = false;     ///< Check the IR after every pass.
  std::string stop_after;  ///< Print the IR after the pass of this name, and stop.

  [[nodiscard]] bool has_option(std::string_view option) const;
  /// Whether the options trade the maths functions' error bounds for speed.
  [[nodiscard]] bool relaxed_math() const;
  /// Whether a pointer with no address space may reach more than private memory.
  [[nodiscard]] bool allows_generic_pointers() const;
};

/// Throws `std::invalid_argument` on wrong usage.
Request parse_command_line(std::span<const std::string_view> arguments);

}  // namespace kiln::clc
