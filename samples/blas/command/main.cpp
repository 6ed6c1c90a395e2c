// kiln-blas: the library's routines on NumPy files.
#include <fmt/format.h>

#include <array>

#include "request.hpp"

namespace kiln::blas::command {
namespace {

/// Operands are single letters: a, b and c are matrices, x and y vectors.
struct Syntax {
  std::string_view routine;
  std::string_view description;
  std::string_view inputs;
  std::string_view transposable;
  std::string_view updated;  ///< An optional input that the result is added to.
  bool alpha;
  bool beta;
  bool prints;  ///< The result is one number.
};

constexpr auto syntaxes = std::to_array<Syntax>({
    {"axpy", "alpha x + y", "xy", "", "", true, false, false},
    {"scal", "alpha x", "x", "", "", true, false, false},
    {"copy", "x", "x", "", "", false, false, false},
    {"dot", "The sum of x[i] y[i]", "xy", "", "", false, false, true},
    {"dotc", "The sum of conj(x[i]) y[i]", "xy", "", "", false, false, true},
    {"nrm2", "The Euclidean norm of x", "x", "", "", false, false, true},
    {"asum", "The sum of |re x[i]| + |im x[i]|", "x", "", "", false, false, true},
    {"iamax", "The first i, from 0, with the largest |re x[i]| + |im x[i]|", "x", "", "", false,
     false, true},
    {"gemv", "alpha A x + beta y", "ax", "a", "y", true, true, false},
    {"ger", "alpha x y^T + A", "xy", "", "a", true, false, false},
    {"gerc", "alpha x y^H + A", "xy", "", "a", true, false, false},
    {"gemm", "alpha A B + beta C; an array of three dimensions is a batch", "ab", "ab", "c", true,
     true, false},
    {"copy-matrix", "alpha A", "a", "a", "", true, false, false},
    {"transpose", "alpha A^T", "a", "a", "", true, false, false},
});

/// `2`, `1.5-2j`, `(1.5-2j)` or `2i`.
std::complex<double> parse_scalar(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  if (const auto parts = support::split(text, ','); parts.size() == 2) {
    // Half the world would mean one and a half by `1,5`.
    throw support::UsageError(fmt::format(
        "'{0},{1}' is ambiguous: write {0}.{1} for a fraction, or a complex number as 1+2j",
        parts[0], parts[1]));
  }
  if (!text.ends_with('j') && !text.ends_with('i')) return support::parse_double(text);

  text.remove_suffix(1);
  std::size_t sign = text.find_last_of("+-");
  if (sign != text.npos && sign > 0 && (text[sign - 1] == 'e' || text[sign - 1] == 'E')) {
    sign = text.find_last_of("+-", sign - 1);
  }
  if (sign == text.npos || sign == 0) return {0, support::parse_double(text)};
  return {support::parse_double(text.substr(0, sign)), support::parse_double(text.substr(sign))};
}

support::Option& add_input(support::Command& command, Request& request, char letter,
                           std::string_view note) {
  const std::string name(1, letter);
  const auto store = [&request, name](const std::string& file) { request.inputs[name] = file; };
  const std::string help =
      fmt::format("The {} {}{}", letter < 'x' ? "matrix" : "vector", name, note);
  return command.parsed_option("--" + name, store, help).value_name("FILE.npy");
}

void add_routine(support::Command& program, const Syntax& syntax, Request& request) {
  support::Command& command =
      program.subcommand(std::string(syntax.routine), std::string(syntax.description));
  for (const char letter : syntax.inputs) add_input(command, request, letter, "").required();
  for (const char letter : syntax.updated) add_input(command, request, letter, "; default: zeros");
  for (const char letter : syntax.transposable) {
    const std::string name(1, letter);
    command.flag("--trans" + name, request.flags[name].transpose, "Transpose " + name);
    command.flag("--conj" + name, request.flags[name].conjugate, "Conjugate " + name);
  }
  if (syntax.alpha) {
    const auto store = [&](const std::string& text) { request.alpha = parse_scalar(text); };
    command.parsed_option("--alpha", store, "Such as 2 or 1-0.5j; default: 1").value_name("X");
  }
  if (syntax.beta) {
    const auto store = [&](const std::string& text) { request.beta = parse_scalar(text); };
    const std::string help = fmt::format("Default: 1 if --{} is given", syntax.updated);
    command.parsed_option("--beta", store, help).value_name("X");
  }
  command.option("--type", request.type, "Compute in this type; default: the inputs' widest")
      .choices(type_names);
  support::Option& out = command.option("-o,--out", request.out, "Where to save the result");
  out.value_name("FILE.npy");
  if (!syntax.prints) out.required();
  command.action([&](support::Context& context) { run_routine(syntax.routine, request, context); });
}

}  // namespace
}  // namespace kiln::blas::command

int main(int argc, char** argv) {
  using namespace kiln::blas::command;
  kiln::support::Command program("kiln-blas", "Runs BLAS routines on NumPy's .npy files.");
  Request request;
  for (const Syntax& syntax : syntaxes) add_routine(program, syntax, request);
  add_tune_command(program);
  return program.run(argc, argv);
}
