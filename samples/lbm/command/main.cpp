#include <deque>

#include "simulation.hpp"

namespace kiln::lbm {
namespace {

template <Case (*make)(const Parameters&)>
Case undriven(const Parameters& parameters, Drive) {
  return make(parameters);
}

constexpr auto case_entries = std::to_array<CaseEntry>({
    {"cavity", "A closed box with a sliding lid", "the box", 128, 1, Quantity::speed,
     undriven<cavity>},
    {"channel", "Flow between two walls", "the channel", 64, 1, Quantity::speed, channel},
    {"taylor-green", "Vortices that decay in a periodic box", "the box", 128, 1,
     Quantity::vorticity, undriven<taylor_green>},
    {"cylinder", "The wake of a cylinder in a channel (Schäfer-Turek)", "the cylinder", 40, 4.1,
     Quantity::vorticity, undriven<cylinder>},
});

void act(const Request& request, Job& job, support::Context& context) {
  job.start();
  context.quiet = !job.ranks()->is_root();
  try {
    simulate(request, job, context);
  } catch (const std::exception&) {
    if (job.must_report_failure()) throw;
  }
}

}  // namespace
}  // namespace kiln::lbm

int main(int argc, char** argv) {
  using namespace kiln;
  lbm::Job job;
  std::deque<lbm::Request> requests;
  support::Command program("kiln-lbm", "A lattice Boltzmann solver. It also runs under mpirun.");
  for (const lbm::CaseEntry& entry : lbm::case_entries) {
    support::Command& command =
        program.subcommand(std::string(entry.name), std::string(entry.description));
    lbm::Request& request = requests.emplace_back(entry);
    request.declare(command);
    command.action(
        [&request, &job](support::Context& context) { lbm::act(request, job, context); });
  }
  return program.run(argc, argv);
}
