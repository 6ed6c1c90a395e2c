#include "workload.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <map>
#include <random>

namespace kiln::bench::blas {
namespace {

constexpr std::string_view random_source = R"(
kernel void randomise(global REAL* out, uint count, uint seed) {
  const uint index = get_global_id(0);
  uint bits = (index + seed) * 0x9e3779b1u;
  bits = (bits ^ bits >> 15) * 0x85ebca6bu;
  if (index < count) out[index] = (REAL)((bits ^ bits >> 13) >> 8) * 0x1p-23f - 1;
})";

enum Seed : std::uint32_t { seed_a = 1, seed_b = 1U << 30, seed_c = 1U << 31 };

/// What `randomise` writes.
double random_at(Seed seed, std::int64_t index) {
  std::uint32_t bits = (static_cast<std::uint32_t>(index) + seed) * 0x9e3779b1U;
  bits = (bits ^ bits >> 15) * 0x85ebca6bU;
  return ((bits ^ bits >> 13) >> 8) * 0x1p-23 - 1;
}

double expected_at(const Workload& w, std::int64_t row, std::int64_t column) {
  if (w.routine == Routine::axpy) return random_at(seed_a, row) + random_at(seed_c, row);
  double sum = 0;
  for (std::int64_t i = 0; i < w.k; ++i) {
    sum += random_at(seed_a, w.transpose_a ? i + row * w.k : row + i * w.m) *
           random_at(seed_b, w.transpose_b ? column + i * w.n : i + column * w.k);
  }
  return sum;
}

/// A long dot product takes the host a while, so each is computed once.
double expected_dot(const Workload& workload) {
  static std::map<std::int64_t, double> known;
  if (!known.contains(workload.k)) known[workload.k] = expected_at(workload, 0, 0);
  return known[workload.k];
}

}  // namespace

std::string Workload::name() const {
  const char type = doubles ? 'd' : 's';
  const char op_a = transpose_a ? 'T' : 'N';
  const char op_b = transpose_b ? 'T' : 'N';
  if (routine == Routine::axpy) return fmt::format("{}axpy 2^{}", type, std::log2(m));
  if (routine == Routine::dot) return fmt::format("{}dot 2^{}", type, std::log2(k));
  if (routine == Routine::gemv) return fmt::format("{}gemv {}x{} {}", type, m, k, op_a);
  return fmt::format("{}gemm {}x{}x{} {}{}", type, m, n, k, op_a, op_b);
}

std::string Workload::unit() const { return routine == Routine::gemm ? "GFLOP/s" : "GB/s"; }

double Workload::work() const {
  if (routine == Routine::gemm) return 2e-9 * static_cast<double>(m * n * k);
  const std::int64_t moved = routine == Routine::axpy ? 3 * m : m * k + k + m;
  return 1e-9 * static_cast<double>(moved * (doubles ? 8 : 4));
}

Operands make_operands(const Device& device, const Workload& workload) {
  const Type type = workload.doubles ? type_of<double> : type_of<float>;
  const Kernel randomise =
      device.build(Source::string(random_source).define("REAL", type.name())).kernel(0);
  const auto random = [&](std::int64_t count, Seed seed) {
    RawBuffer buffer = device.allocate_bytes(count * type.size, type);
    device.queue().launch(randomise, at_least(count), buffer, count, seed);
    return buffer;
  };
  Operands operands{random(workload.m * workload.k, seed_a),
                    random(workload.k * workload.n, seed_b),
                    random(workload.m * workload.n, seed_c)};
  device.queue().finish();
  return operands;
}

bool is_right(const Workload& workload, const Operands& operands) {
  // Tight enough to fail a product whose inputs were rounded to TF32.
  const double epsilon = workload.doubles ? std::numeric_limits<double>::epsilon()
                                          : std::numeric_limits<float>::epsilon();
  const double tolerance = 200 * epsilon * std::sqrt(workload.k);
  const std::int64_t size = workload.m * workload.n;
  std::mt19937_64 random(1);
  for (std::int64_t sample = 0; sample < std::min<std::int64_t>(size, 48); ++sample) {
    const auto at = sample == 0 ? size - 1 : static_cast<std::int64_t>(random() % size);
    const double found = workload.doubles ? operands.c.as<double>().read(at, 1)[0]
                                          : operands.c.as<float>().read(at, 1)[0];
    const double expected = workload.routine == Routine::dot
                                ? expected_dot(workload)
                                : expected_at(workload, at % workload.m, at / workload.m);
    if (!(std::abs(found - expected) <= tolerance)) return false;
  }
  return true;
}

}  // namespace kiln::bench::blas
