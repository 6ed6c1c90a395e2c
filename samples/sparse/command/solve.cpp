#include <fmt/format.h>

#include <kiln/support/files.hpp>
#include <kiln/support/progress.hpp>

#include "commands.hpp"
#include "dense_files.hpp"

namespace kiln::sparse::command {
namespace {

struct SolveArguments {
  TensorArguments tensor;
  OptionalPath rhs;
  OptionalPath out;
  OptionalPath history;
  SolveOptions options;
};

Solution solve_with_progress(const Solver& solver, const ValueArray& b, SolveOptions options) {
  support::Progress progress("iterations", 0);
  options.progress = [&](std::uint32_t iterations, double residual) {
    progress.update(iterations, fmt::format("residual {:.2e}", residual));
  };
  return solver.solve(b, options);
}

void write_history(const std::filesystem::path& file, const std::vector<double>& history) {
  std::string text = "iteration,residual\n";
  for (std::size_t at = 0; at < history.size(); ++at)
    text += fmt::format("{},{}\n", at, history[at]);
  support::write_file(file, text);
}

void run_solve(const SolveArguments& arguments, support::Context& context) {
  if (!(arguments.options.tolerance.value_or(0) >= 0)) {
    throw support::UsageError("--tol must be zero or more");
  }
  support::CommandFiles files = arguments.tensor.files(context);
  if (arguments.rhs) files.reads("--rhs", *arguments.rhs);
  if (arguments.out) files.writes("--out", *arguments.out, array_format(*arguments.out));
  if (arguments.history) files.writes("--history", *arguments.history, support::csv_format);
  context.report.set({{"converged", false}, {"iterations", 0}, {"residual", support::Json()}});
  const Operand rhs("--rhs", arguments.rhs, arguments.tensor.claims());
  const Tensor matrix = arguments.tensor.load(2, rhs, 1, context.report);

  const Device device = context.open_device();
  const Solver solver(device, matrix);
  const ValueArray b = rhs.vector(matrix.format().value_type, matrix.sizes()[0]);
  const Solution solution = solve_with_progress(solver, b, arguments.options);

  context.report.set({{"converged", solution.converged()},
                      {"iterations", solution.iterations},
                      {"residual", solution.residual},
                      {"tolerance", solution.tolerance},
                      {"seconds", solution.iteration_time.count()},
                      {"planning_seconds", solver.planning_time().count()},
                      {"device", device.info().selector}});
  if (arguments.history)
    context.try_writing([&] { write_history(*arguments.history, solution.history); });
  if (!solution.converged()) throw std::runtime_error(solution.explanation());
  if (arguments.out) write_array(*arguments.out, solution.x, {b.size()});
  context.say(fmt::format("{} ({} on {}, and {} of planning)", solution.explanation(),
                          support::format_seconds(solution.iteration_time.count()), device.name(),
                          support::format_seconds(solver.planning_time().count())));
}

}  // namespace

void add_solve(support::Command& program) {
  const auto arguments = std::make_shared<SolveArguments>();
  support::Command& command = program.subcommand(
      "solve", "Solves A x = b by conjugate gradients, for a symmetric positive definite matrix");
  arguments->tensor.add_to(command);
  command.option("--rhs", arguments->rhs, "b (.npy or .mtx). Default: ones").value_name("FILE");
  command.option("--tol", arguments->options.tolerance,
                 "The largest acceptable |b - A x| / |b|. Default: 1e-8, or 1e-4 in float");
  command.option("--max-iterations", arguments->options.max_iterations,
                 "Default: ten times the rows, and at least 1000");
  command.option("-o,--out", arguments->out, "Where to write x (.npy or .mtx), if it converges")
      .value_name("FILE");
  command
      .option("--history", arguments->history, "Where to write each iteration's residual, as CSV")
      .value_name("FILE");
  command.action([arguments](support::Context& context) { run_solve(*arguments, context); });
}

}  // namespace kiln::sparse::command
