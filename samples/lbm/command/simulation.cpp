#include "simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <kiln/lbm/checkpoint.hpp>
#include <kiln/lbm/run.hpp>
#include <kiln/support/progress.hpp>
#include <utility>

namespace kiln::lbm {
namespace {

using support::Context;
using support::UsageError;

volatile std::sig_atomic_t interrupted = 0;

/// The first interrupt ends the run in good order, and a second one ends the process.
void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int caught) {
      interrupted = 1;
      std::signal(caught, SIG_DFL);
    });
  }
}

/// The ranks of a host take turns among the devices like the selected one, unless the selector
/// gives an index.
Device open_own_device(const Context& context, int local_rank) {
  Device selected = context.open_device();
  if (local_rank == 0 || context.selector.find(':') != std::string::npos) return selected;
  std::vector<DeviceInfo> alike = list_devices().devices;
  std::erase_if(alike, [&](const DeviceInfo& other) {
    return other.backend != selected.info().backend || other.type != selected.info().type;
  });
  return open_device(alike.at(local_rank % alike.size()).selector);
}

std::string progress_note(const Status& status) {
  std::string note = fmt::format("{:.0f} MLUP/s", status.mlups);
  if (status.seconds_left) {
    note +=
        fmt::format(", about {} left", support::format_seconds(std::ceil(*status.seconds_left)));
  }
  return note;
}

class Simulation {
 public:
  Simulation(const Request& request, Case flow, const Device& device, const Job& job,
             Context& context)
      : request_(request),
        context_(context),
        flow_(std::move(flow)),
        solver_(device, flow_.setup, {.ranks = job.ranks(), .cell_lists = request.cell_lists}) {
    if (request.resume) load_checkpoint(solver_, *request.resume);
    introduce(device);
    if (request.vtk_every) series_.emplace(*request.vtk);
    if (series_ && request.resume && job.ranks()->is_root()) series_->resume();
  }

  void carry_out() {
    const Outcome outcome = advance();
    const Summary summary = checked_summary();
    report_outcome(outcome);
    report_field(summary);
    if (flow_.setup.solid) report_load();
    write_files();
    if (outcome.ending == Ending::stopped) {
      throw std::runtime_error(fmt::format("interrupted at step {}", solver_.time()));
    }
    if (outcome.ending == Ending::stalled) {
      throw std::runtime_error(fmt::format(
          "not converged: the residual stays near {:.2g}, so the flow is unsteady or at the limit "
          "of its precision; give --steps, or a larger --tolerance",
          outcome.status.residual.value()));
    }
  }

 private:
  void introduce(const Device& device) {
    const Setup& setup = flow_.setup;
    const int ranks = solver_.ranks().count();
    context_.say(fmt::format(
        "{} at Re {:g}: {} cells, {} {} in {}, on {} ({}){}", request_.entry.name, flow_.reynolds(),
        format_size(setup), name(setup.lattice), name(setup.collision), name(setup.precision),
        device.name(), device.info().selector, ranks > 1 ? fmt::format(", {} ranks", ranks) : ""));
    context_.report.set({{"case", request_.entry.name},
                         {"device", device.info().selector},
                         {"ranks", ranks},
                         {"size", std::vector(setup.size.begin(), setup.size.end())},
                         {"lattice", name(setup.lattice)},
                         {"precision", name(setup.precision)},
                         {"collision", name(setup.collision)},
                         {"re", request_.parameters.reynolds},
                         {"speed", flow_.speed},
                         {"relaxation_time", setup.even_relaxation_time()}});
  }

  Plan make_plan() {
    Plan plan{.end = request_.steps};
    if (!plan.end && !request_.tolerance) plan.end = flow_.duration;
    if (plan.end && *plan.end < solver_.time()) {
      throw UsageError(
          fmt::format("the checkpoint is at step {}, past the end at step {}; give a "
                      "larger --steps, which counts from the very start",
                      solver_.time(), *plan.end));
    }
    const bool half = flow_.setup.precision == Precision::f16;
    plan.tolerance = request_.tolerance.value_or(half ? 1e-3 : plan.tolerance);
    if (flow_.setup.solid) {
      const auto period = std::uint64_t(std::clamp(flow_.length / flow_.speed / 40, 10.0, 1e9));
      plan.observers.push_back(
          {period, [this] { loads_.push_back(measure_load(solver_, flow_)); }});
    }
    // Before the checkpoint, so that a run which resumes from it misses no frame.
    if (series_) plan.observers.push_back({*request_.vtk_every, [this] { add_frame(); }});
    if (request_.checkpoint_every) {
      plan.observers.push_back(
          {*request_.checkpoint_every, [this] {
             checked_summary();  // Never replace a sound state by a broken one.
             context_.try_writing([this] { save_checkpoint(solver_, *request_.checkpoint); });
           }});
    }
    return plan;
  }

  Outcome advance() {
    Plan plan = make_plan();
    support::Progress progress("step", 0);
    plan.progress = [&](const Status& status) {
      std::string note = progress_note(status);
      if (!plan.end && status.residual) note += fmt::format(", residual {:.2g}", *status.residual);
      if (!context_.quiet) progress.update(status.time, note);
      return interrupted == 0;
    };
    catch_interrupts();
    if (series_) add_frame();
    return run(solver_, flow_, plan);
  }

  void add_frame() {
    if (std::exchange(last_frame_, solver_.time()) == solver_.time()) return;
    if (context_.try_writing([this] { series_->add(solver_); })) has_frames_ = true;
  }

  /// The run watches only a sample of the cells; this looks at them all.
  Summary checked_summary() {
    const Summary summary = summarise(solver_, flow_);
    if (summary.peak_speed >= 1) throw divergence(fmt::format("by step {}", solver_.time()));
    return summary;
  }

  void report_outcome(const Outcome& outcome) {
    constexpr std::array verbs{"finished", "converged", "stalled", "stopped"};
    const Status& status = outcome.status;
    const bool converged = outcome.ending == Ending::converged;
    context_.report.set(
        {{"steps", status.time}, {"mlups", status.mlups}, {"converged", converged}});
    if (status.residual) context_.report.set("residual", *status.residual);
    context_.say(fmt::format("{} at step {}, {:.1f} MLUP/s", verbs.at(std::size_t(outcome.ending)),
                             status.time, status.mlups));
  }

  void report_field(const Summary& summary) {
    context_.report.set(
        {{"mean_density", summary.mean_density}, {"peak_speed", summary.peak_speed / flow_.speed}});
    if (!summary.error) return;
    context_.report.set("l2_error", *summary.error);
    context_.say(fmt::format("relative L2 error against the exact flow: {:.3g}", *summary.error));
  }

  void report_load() {
    const Load load = measure_load(solver_, flow_);
    context_.report.set({{"drag", load.drag}, {"lift", load.lift}});
    const Wake wake = judge_wake(loads_, flow_);
    if (wake.shedding) {
      const auto [strouhal, drag, lift] = *wake.shedding;
      context_.report.set({{"strouhal", strouhal}, {"peak_drag", drag}, {"peak_lift", lift}});
      context_.say(fmt::format("Strouhal number {:.4f}, peak drag {:.3f}, peak lift {:.3f}",
                               strouhal, drag, lift));
    } else {
      context_.say(fmt::format("drag {:.4g}, lift {:.4g}", load.drag, load.lift));
      context_.report.set("no_strouhal", wake.reason);
      context_.say("no Strouhal number: " + wake.reason);
    }
  }

  void note_written(std::string_view key, const std::filesystem::path& file) {
    context_.report.set(key, file.string());
    context_.say(fmt::format("wrote {}", file.string()));
  }

  void write_files() {
    const auto write = [&](std::string_view key, const Request::File& file, const auto& writer) {
      if (file && context_.try_writing([&] { writer(*file); })) note_written(key, *file);
    };
    using File = const std::filesystem::path&;
    write("checkpoint", request_.checkpoint, [&](File to) { save_checkpoint(solver_, to); });
    write("profile", request_.profile, [&](File to) { write_profile(solver_, flow_, 1, to); });
    write("cross_profile", request_.cross_profile,
          [&](File to) { write_profile(solver_, flow_, 0, to); });
    write("forces", request_.forces, [&](File to) { write_loads(solver_, loads_, to); });
    write("vtk", request_.vtk, [&](File to) { write_vtk(solver_, to); });
    if (series_) add_frame();
    if (has_frames_) note_written("vtk_series", series_->index());
    write("png", request_.png,
          [&](File to) { write_picture(solver_, flow_, request_.quantity, to); });
  }

  const Request& request_;
  Context& context_;
  Case flow_;
  Solver solver_;
  std::vector<Load> loads_;
  std::optional<VtkSeries> series_;
  std::optional<std::uint64_t> last_frame_;
  bool has_frames_ = false;
};

}  // namespace

void simulate(const Request& request, const Job& job, Context& context) {
  Case flow = request.make_case();
  if (job.ranks()->is_root()) request.check_files(context);
  const Device device = open_own_device(context, job.local_rank());
  Simulation(request, std::move(flow), device, job, context).carry_out();
}

}  // namespace kiln::lbm
