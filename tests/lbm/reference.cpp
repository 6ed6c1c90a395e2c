#include "reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace kiln::lbm {
namespace {

template <class A, class B>
double inner(const A& a, const B& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double textbook_weight(Lattice lattice, const Point& c) {
  const auto length = std::size_t(inner(c, c));
  switch (lattice) {
    case Lattice::d2q9:
      return c[2] != 0 ? 0 : std::array{4.0 / 9, 1.0 / 9, 1.0 / 36}.at(length);
    case Lattice::d3q19:
      return std::array{1.0 / 3, 1.0 / 18, 1.0 / 36, 0.0}.at(length);
    default:
      return std::array{8.0 / 27, 2.0 / 27, 1.0 / 54, 1.0 / 216}.at(length);
  }
}

}  // namespace

Reference::Reference(Setup setup) : setup_(std::move(setup)) {
  for (int code = 0; code < 27; ++code) {
    const Point c{code % 3 - 1, code / 3 % 3 - 1, code / 9 - 1};
    if (textbook_weight(setup_.lattice, c) == 0) continue;
    c_.push_back(c);
    w_.push_back(textbook_weight(setup_.lattice, c));
  }
  for (std::int64_t index = 0; index < cell_count(setup_.size); ++index) {
    const Vector position = centre(point_at(index, setup_.size));
    const Moments m = setup_.initially ? setup_.initially(position) : Moments{};
    Populations& f = cells_.emplace_back();
    for (std::size_t i = 0; i < c_.size(); ++i) {
      f.push_back(equilibrium(i, m) + 1.5 * w_[i] * inner(c_[i], setup_.force));
    }
  }
}

Reference::Link Reference::follow(const Point& cell, const Point& c) const {
  Link link;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t size = setup_.size[axis];
    const std::int64_t place = cell[axis] + c[axis];
    link.cell[axis] = (place + size) % size;
    const int side = 2 * axis + (place < 0 ? 0 : 1);
    if (place != link.cell[axis] && setup_.sides[side].kind != Side::Kind::periodic) {
      link.sides.push_back(side);
    }
  }
  return link;
}

Moments Reference::moments(const Populations& f, double force_share) const {
  Moments m{.density = std::accumulate(f.begin(), f.end(), 0.0)};
  for (int axis = 0; axis < 3; ++axis) {
    m.velocity[axis] = force_share * setup_.force[axis];
    for (std::size_t i = 0; i < f.size(); ++i) m.velocity[axis] += double(c_[i][axis]) * f[i];
  }
  return m;
}

double Reference::equilibrium(std::size_t i, const Moments& m) const {
  const double cu = inner(c_[i], m.velocity);
  return w_[i] * (m.density + 3 * cu + 4.5 * cu * cu - 1.5 * inner(m.velocity, m.velocity));
}

Reference::Populations Reference::pull(const Point& cell) const {
  Populations f(c_.size());
  for (std::size_t i = 0; i < f.size(); ++i) {
    const Link back = follow(cell, c_[reverse(i)]);
    const bool bounces = !back.sides.empty() || setup_.is_solid(back.cell);
    f[i] = bounces ? cells_[index_of(cell, setup_.size)][reverse(i)]
                   : cells_[index_of(back.cell, setup_.size)][i];
    Vector on_wall = centre(cell);
    for (int axis = 0; axis < 3; ++axis) on_wall[axis] -= double(c_[i][axis]) / 2;
    for (const int index : back.sides) {
      const Side& side = setup_.sides[index];
      if (side.kind != Side::Kind::wall || !side.velocity) continue;
      // Where the wall's fluid ends, only its motion along the normal counts.
      const int normal = index / 2;
      Point along_wall = c_[reverse(i)];
      along_wall[normal] = 0;
      const Link beside = follow(cell, along_wall);
      const bool ends = !beside.sides.empty() || setup_.is_solid(beside.cell);
      const Vector u = side.velocity(on_wall);
      f[i] += 6 * w_[i] * (ends ? double(c_[i][normal]) * u[normal] : inner(c_[i], u));
    }
  }
  return f;
}

void Reference::apply_outlet(const Point& cell, Populations& f) const {
  for (int index = 0; index < 6; ++index) {
    const Side& side = setup_.sides[index];
    const int axis = index / 2;
    Point normal{};
    normal[axis] = index % 2 == 0 ? -1 : 1;
    if (side.kind != Side::Kind::outlet || follow(cell, normal).sides.empty()) continue;

    // Mass balance gives density + outflow = known, and the outlet relates the two once more.
    // Zou and He's sum is blended 7 to 1 with the plain one.
    double known = 0;
    for (std::size_t i = 0; i < f.size(); ++i) known += (1 + 0.875 * inner(c_[i], normal)) * f[i];
    const double impedance = side.absorption * std::sqrt(3.0);
    const double expected = side.velocity ? inner(normal, side.velocity(centre(cell))) : 0;
    const double outflow = (known - side.density + impedance * expected) / (1 + impedance);
    for (std::size_t i = 0; i < f.size(); ++i) {
      if (inner(c_[i], normal) < 0) f[i] = f[reverse(i)] - 6 * w_[i] * outflow;
    }
    f = regularised(f);
    return;
  }
}

Reference::Populations Reference::regularised(const Populations& f) const {
  const Moments m = moments(f, 0);
  const double kept = std::min(setup_.viscosity / 0.02, 1.0);
  Populations result;
  for (std::size_t i = 0; i < f.size(); ++i) {
    result.push_back(equilibrium(i, m));
    for (std::size_t j = 0; j < f.size(); ++j) {
      const Point both{c_[i][0] * c_[j][0], c_[i][1] * c_[j][1], c_[i][2] * c_[j][2]};
      const double off_diagonal = std::pow(inner(c_[i], c_[j]), 2) - inner(both, both);
      result[i] += kept * 4.5 * w_[i] * off_diagonal * (f[j] - equilibrium(j, m));
    }
  }
  return result;
}

Reference::Populations Reference::collided(const Populations& f) const {
  const Moments m = moments(f, 0.5);
  const double tau = 0.5 + 3 * setup_.viscosity;
  const double tau_odd =
      setup_.collision == Collision::bgk ? tau : 0.5 + setup_.magic / (tau - 0.5);
  const auto source = [&](std::size_t i) {
    const double cf = inner(c_[i], setup_.force);
    return w_[i] * (3 * (cf - inner(m.velocity, setup_.force)) + 9 * inner(c_[i], m.velocity) * cf);
  };
  const auto departure = [&](std::size_t i) { return f[i] - equilibrium(i, m) + source(i) / 2; };
  Populations result;
  for (std::size_t i = 0; i < f.size(); ++i) {
    const double own = departure(i);
    const double other = departure(reverse(i));
    result.push_back(f[i] + source(i) - (own + other) / 2 / tau - (own - other) / 2 / tau_odd);
  }
  return result;
}

void Reference::step() {
  std::vector<Populations> next = cells_;
  for (std::int64_t index = 0; index < std::ssize(next); ++index) {
    const Point cell = point_at(index, setup_.size);
    if (setup_.is_solid(cell)) continue;
    Populations f = pull(cell);
    apply_outlet(cell, f);
    next[index] = collided(f);
  }
  cells_ = std::move(next);
}

std::vector<Moments> Reference::field() const {
  std::vector<Moments> result(cells_.size());
  for (std::int64_t index = 0; index < std::ssize(cells_); ++index) {
    if (!setup_.is_solid(point_at(index, setup_.size)))
      result[index] = moments(cells_[index], -0.5);
  }
  return result;
}

Vector Reference::obstacle_force() const {
  Vector force{};
  for (std::int64_t index = 0; index < std::ssize(cells_); ++index) {
    const Point cell = point_at(index, setup_.size);
    for (std::size_t i = 0; i < c_.size() && !setup_.is_solid(cell); ++i) {
      const Link link = follow(cell, c_[i]);
      if (!link.sides.empty() || !setup_.is_solid(link.cell)) continue;
      for (int axis = 0; axis < 3; ++axis) {
        force[axis] += 2 * double(c_[i][axis]) * (cells_[index][i] - w_[i]);
      }
    }
  }
  return force;
}

Setup random_setup(unsigned seed, Lattice lattice, Precision precision, std::int64_t layers) {
  std::mt19937 random(seed);
  const int axes = dimensions(lattice);
  const auto between = [&](double low, double high) {
    return std::lerp(low, high, double(random() % 1000) / 1000);
  };
  const auto vector = [&](double most) {
    return Vector{between(-most, most), between(-most, most), axes == 3 ? between(-most, most) : 0};
  };
  const auto waves = [&]() -> VelocityField {
    return [u = vector(0.05), k = vector(2)](const Vector& position) {
      const double phase = inner(k, position);
      return Vector{u[0] * std::sin(phase), u[1] * std::cos(phase), u[2] * std::sin(2 * phase)};
    };
  };
  const auto closed_side = [&] {
    return std::array{Side::wall(),
                      Side::wall(),
                      Side::moving_wall(vector(0.05)),
                      Side::inlet(waves()),
                      Side::outlet(between(0.98, 1.02)),
                      Side::absorbing_outlet(waves())}
        .at(random() % 6);
  };

  Setup setup{.lattice = lattice,
              .precision = precision,
              .collision = seed % 2 == 0 ? Collision::bgk : Collision::trt,
              .viscosity = seed % 5 == 1 ? 0.015 : between(0.03, 0.3),
              .magic = between(0.1, 0.3),
              .force = seed % 3 == 0 ? Vector{} : vector(0.002)};
  for (int axis = 0; axis < axes; ++axis) {
    setup.size[axis] = layers + std::int64_t(random() % (axes == 2 ? 20 : 8));
    if (random() % 3 == 0) continue;
    setup.sides[2 * axis] = closed_side();
    setup.sides[2 * axis + 1] = closed_side();
  }
  std::vector<bool> solid(cell_count(setup.size));
  std::generate(solid.begin(), solid.end(), [&] { return random() % 9 == 0; });
  if (seed % 4 != 0) {
    setup.solid = [=, size = setup.size](const Point& cell) {
      return bool(solid[index_of(cell, size)]);
    };
  }
  setup.initially = [density = waves(), velocity = waves()](const Vector& position) {
    return Moments{1 + density(position)[0], velocity(position)};
  };
  return setup;
}

double largest_difference(const std::vector<Moments>& a, const std::vector<Moments>& b) {
  if (a.size() != b.size()) return HUGE_VAL;
  double largest = 0;
  const auto add = [&](double change) {
    largest = std::max(largest, std::isnan(change) ? HUGE_VAL : std::abs(change));
  };
  for (std::size_t at = 0; at < a.size(); ++at) {
    add(a[at].density - b[at].density);
    for (int axis = 0; axis < 3; ++axis) add(a[at].velocity[axis] - b[at].velocity[axis]);
  }
  return largest;
}

}  // namespace kiln::lbm
