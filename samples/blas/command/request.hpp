#pragma once

#include <complex>
#include <filesystem>
#include <kiln/support/command_line.hpp>
#include <map>
#include <optional>
#include <string>

namespace kiln::blas::command {

/// The flags of a matrix operand: --transa and --conja.
struct MatrixFlags {
  bool transpose = false;
  bool conjugate = false;
};

/// The command line of one routine.
struct Request {
  std::map<std::string, std::filesystem::path> inputs;  ///< By name: `a` for --a.
  std::map<std::string, MatrixFlags> flags;
  std::complex<double> alpha = 1;
  std::optional<std::complex<double>> beta;
  std::string type;  ///< Empty to follow the inputs.
  std::filesystem::path out;
};

/// Loads the inputs, runs the routine of that name, and saves or prints its result.
void run_routine(std::string_view routine, const Request& request, support::Context& context);

/// Adds `kiln-blas tune`.
void add_tune_command(support::Command& program);

/// NumPy's names for the four element types.
inline const std::vector<std::string> type_names{"float32", "float64", "complex64", "complex128"};

/// Calls `body` with a zero of the element type of that name.
template <class Body>
void with_type(std::string_view name, const Body& body) {
  if (name == "float32") return body(float{});
  if (name == "float64") return body(double{});
  if (name == "complex64") return body(std::complex<float>{});
  body(std::complex<double>{});
}

}  // namespace kiln::blas::command
