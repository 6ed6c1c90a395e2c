#include "request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/support/command_files.hpp>
#include <kiln/support/files.hpp>

namespace kiln::lbm {
namespace {

using support::Command;
using support::UsageError;

/// An option that takes one of an enum's `names`, which are in the enum's order.
template <class Enum, class Variable>
void choice(Command& command, const char* option, Variable& variable,
            std::span<const std::string_view> names, std::string help) {
  const auto store = [&variable, names](const std::string& text) {
    variable = Enum(std::ranges::find(names, text) - names.begin());
  };
  command.parsed_option(option, store, std::move(help)).choices({names.begin(), names.end()});
}

Vector parse_vector(std::string_view text) {
  const std::vector<std::string_view> parts = support::split(text, ',');
  if (parts.size() > 3) throw UsageError("give at most three numbers, as X,Y,Z");
  Vector vector{};
  std::ranges::transform(parts, vector.begin(), support::parse_double);
  return vector;
}

bool has_outlet(const Request& request) {
  return request.entry.name == "channel" || request.entry.name == "cylinder";
}

void declare_flow(Command& command, Request& request) {
  static constexpr std::array<std::string_view, 2> drive_names{"force", "inlet"};
  Parameters& parameters = request.parameters;
  command.option("--re", parameters.reynolds, "Reynolds number");
  command.option("--size", request.size,
                 fmt::format("Cells across {}; default: {}, or what a .npy mask has",
                             request.entry.length, request.entry.default_size));
  command.option("--length", parameters.length, "Cells along x; default: the case's proportions");
  command.option("--depth", parameters.depth,
                 "Cells along z in 3-D; default: the size, or the mask's proportions");
  command.option("--dimensions", request.dimensions, "3 selects d3q19").choices({"2", "3"});
  command.option("--speed", parameters.speed, "The case's speed in cells a step");
  command
      .option("--mask", request.mask,
              "Obstacles: a PNG's dark pixels, or what is not 0 in a 2-D or 3-D .npy array")
      .value_name("FILE");
  command
      .option("--mask-axes", request.mask_axes,
              "The order of the array's axes; default: zyx, or yx")
      .choices({"zyx", "xyz", "yx", "xy", "xzy", "yxz", "yzx", "zxy"});
  command
      .parsed_option(
          "--force", [&](const std::string& text) { request.force = parse_vector(text); },
          "A body force to add, in lattice units")
      .value_name("X[,Y[,Z]]");
  if (has_outlet(request)) {
    command.option(
        "--absorption", request.absorption,
        "How much sound the outlet absorbs, from 0 (a fixed pressure) to 1; default: 0.25");
  }
  if (request.entry.name == "channel") {
    choice<Drive>(
        command, "--drive", request.drive, drive_names,
        "A body force, or an inlet and an outlet; default: force, or inlet with a mask or in half");
  }
}

void declare_scheme(Command& command, Request& request) {
  Parameters& parameters = request.parameters;
  choice<Lattice>(command, "--lattice", request.lattice, lattice_names, "Default: d2q9");
  choice<Precision>(command, "--precision", parameters.precision, precision_names,
                    "Default: float; half stores 16 bits and computes in float");
  choice<Collision>(command, "--collision", parameters.collision, collision_names,
                    "Default: trt for the cavity, else bgk");
  command.option("--magic", request.magic, "TRT's magic parameter; default: 3/16");
  command.flag("--cell-lists", request.cell_lists, "Visit the fluid through a list of its cells");
  command.flag("--allow-unstable", request.allow_unstable, "Try parameters that would be refused");
}

void declare_run(Command& command, Request& request) {
  static constexpr std::array<std::string_view, 2> quantity_names{"speed", "vorticity"};
  const auto file = [&](const char* name, Request::File& variable, const char* help) {
    command.option(name, variable, help).value_name("FILE");
  };
  command.option("--steps", request.steps,
                 "Stop at this step, counting those before --resume; default: when the flow "
                 "has converged, or after an unsteady case's usual time");
  command.option("--tolerance", request.tolerance,
                 "Converged below this residual; default: 1e-5, or 1e-3 in half");
  file("--resume", request.resume, "Continue from a checkpoint of a run with the same options");
  file("--checkpoint", request.checkpoint, "Save the state at the end, and on an interrupt");
  command.option("--checkpoint-every", request.checkpoint_every, "Also save it every N steps");
  file("--png", request.png, "A picture of the middle plane, with a colour scale");
  choice<Quantity>(command, "--field", request.quantity, quantity_names,
                   fmt::format("What the picture shows; default: {}",
                               quantity_names.at(std::size_t(request.quantity))));
  file("--vtk", request.vtk, "The whole field, as a .vtk file for ParaView");
  command.option("--vtk-every", request.vtk_every,
                 "Also write it every N steps, as a series: open FILE.vtk.series in ParaView");
  file("--profile", request.profile, "CSV of u along the vertical centre line");
  file("--cross-profile", request.cross_profile, "CSV of v along the horizontal centre line");
  file("--forces", request.forces, "CSV of the obstacles' drag and lift coefficients over time");
}

/// Arrays are saved as a[z, y, x] and as a[x, y, z]. A channel that is shortest along its flow is
/// most likely one read the wrong way round.
Mask read_mask(const Request& request) {
  Mask mask(*request.mask, request.mask_axes);
  const std::string& axes = mask.axes();
  const std::int64_t first = axes.size() == 3 ? mask.depth() : mask.height();
  if (has_outlet(request) && request.mask_axes.empty() && !axes.empty() && first > mask.width()) {
    throw UsageError(
        fmt::format("the flow runs along x, and the first axis of '{}' ({} cells) is longer than "
                    "its last ({}); "
                    "give --mask-axes {} if x is the first, or --mask-axes {} if it is the last",
                    request.mask->string(), first, mask.width(),
                    std::string(axes.rbegin(), axes.rend()), axes));
  }
  return mask;
}

/// By default, each element of an array is a cell.
std::int64_t chosen_size(const Request& request, const std::optional<Mask>& mask) {
  if (request.size) return *request.size;
  if (!mask || mask->axes().empty()) return request.entry.default_size;
  return std::llround(double(mask->height()) / request.entry.height);
}

Lattice chosen_lattice(const Request& request, const std::optional<Mask>& mask) {
  const bool deep = request.dimensions ? request.dimensions == 3
                                       : request.parameters.depth || (mask && mask->depth() > 1);
  const Lattice lattice = request.lattice.value_or(deep ? Lattice::d3q19 : Lattice::d2q9);
  if (request.dimensions && *request.dimensions != dimensions(lattice)) {
    throw UsageError(fmt::format("--lattice {} has {} dimensions, not {}", name(lattice),
                                 dimensions(lattice), *request.dimensions));
  }
  return lattice;
}

void check_combinations(const Request& request) {
  const auto refuse_if = [](bool wrong, const char* complaint) {
    if (wrong) throw UsageError(complaint);
  };
  refuse_if(request.tolerance && !(*request.tolerance > 0), "--tolerance must be above 0");
  refuse_if(request.tolerance && request.steps, "give --steps or --tolerance, not both");
  refuse_if(request.checkpoint_every && !request.checkpoint,
            "--checkpoint-every needs --checkpoint FILE");
  refuse_if(request.checkpoint_every == 0U, "--checkpoint-every must be at least 1");
  refuse_if(!request.mask_axes.empty() &&
                (!request.mask || support::has_extension(*request.mask, ".png")),
            "--mask-axes needs --mask FILE.npy");
  if (!request.vtk_every) return;
  refuse_if(request.vtk_every == 0U, "--vtk-every must be at least 1");
  refuse_if(!request.vtk || support::is_stream(*request.vtk) ||
                support::has_extension(*request.vtk, ".pvd") ||
                support::has_extension(*request.vtk, ".series"),
            "--vtk-every needs --vtk FILE.vtk, and writes the series FILE.vtk.series beside it");
}

/// Applies the options that go beyond a case's parameters.
void adjust(Case& flow, const Request& request) {
  Setup& setup = flow.setup;
  if (request.magic) {
    if (setup.collision != Collision::trt) throw UsageError("--magic needs --collision trt");
    setup.magic = *request.magic;
  }
  if (request.absorption) {
    Side& outlet = setup.sides[x_high];
    if (outlet.kind != Side::Kind::outlet) throw UsageError("--absorption needs --drive inlet");
    outlet.absorption = *request.absorption;
  }
  if (request.force) {
    for (int axis = 0; axis < 3; ++axis) setup.force.at(axis) += request.force->at(axis);
    flow.exact = nullptr;
  }
}

void refuse_unstable(const Case& flow) {
  try {
    check_stability(flow);
  } catch (const Error& error) {
    throw UsageError(fmt::format("{} (--allow-unstable tries anyway)", error.what()));
  }
}

}  // namespace

void Request::declare(Command& command) {
  declare_flow(command, *this);
  declare_scheme(command, *this);
  declare_run(command, *this);
}

Case Request::make_case() const {
  check_combinations(*this);
  Parameters complete = parameters;
  if (mask) complete.mask = read_mask(*this);
  complete.size = chosen_size(*this, complete.mask);
  complete.lattice = chosen_lattice(*this, complete.mask);
  try {
    const bool suits_force = !mask && parameters.precision != Precision::f16;
    Case flow = entry.make(complete, drive.value_or(suits_force ? Drive::force : Drive::inlet));
    adjust(flow, *this);
    validate(flow.setup);
    if (!allow_unstable) refuse_unstable(flow);
    if (forces && !flow.setup.solid) throw UsageError("--forces needs obstacles; give --mask");
    return flow;
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

void Request::check_files(support::Context& context) const {
  support::CommandFiles files(context);
  if (mask) files.reads("--mask", *mask);
  if (resume) files.reads("--resume", *resume);
  if (checkpoint) files.writes("--checkpoint", *checkpoint, {"a checkpoint", ".state"}, "--resume");
  if (png) files.writes("--png", *png, support::png_format);
  if (vtk) files.writes("--vtk", *vtk, {"VTK's legacy format", ".vtk"});
  if (vtk_every) {
    const VtkSeries series(*vtk);
    files.writes("--vtk-every", series.index());
    support::check_writable(series.frame(0));
  }
  if (profile) files.writes("--profile", *profile, support::csv_format);
  if (cross_profile) files.writes("--cross-profile", *cross_profile, support::csv_format);
  if (forces) files.writes("--forces", *forces, support::csv_format);
}

}  // namespace kiln::lbm
