#include "operands.hpp"

#include <cmath>
#include <future>

namespace kiln::blas::testing {
namespace {

constexpr Index guard_length = 40;
constexpr double guard_value = 4321.5;

/// Calls `body` with a zero of the real type that `type` is made of.
template <class Body>
void with_real(Type type, const Body& body) {
  if (type.scalar == Scalar::f32) return body(float{});
  body(double{});
}

void write_wide(const RawBuffer& buffer, const std::vector<Wide>& values) {
  with_real(buffer.type(), [&]<class Real>(Real) {
    const std::size_t lanes = buffer.type().lanes;
    std::vector<Real> reals(values.size() * lanes);
    for (std::size_t i = 0; i < values.size(); ++i) {
      reals[i * lanes] = static_cast<Real>(values[i].real());
      if (lanes == 2) reals[i * 2 + 1] = static_cast<Real>(values[i].imag());
    }
    buffer.as<Real>().write(reals);
  });
}

std::vector<Wide> read_wide(const RawBuffer& buffer) {
  std::vector<Wide> values;
  with_real(buffer.type(), [&]<class Real>(Real) {
    const std::size_t lanes = buffer.type().lanes;
    const std::vector<Real> reals = buffer.as<Real>().read();
    for (std::size_t i = 0; i < reals.size(); i += lanes) {
      values.emplace_back(reals[i], lanes == 2 ? reals[i + 1] : 0);
    }
  });
  return values;
}

}  // namespace

void for_each_device_and_type(const std::function<void(const Device&, Type)>& body) {
  const auto run = [&](const Device& device, Type type) {
    INFO(type.name(), " on ", device.info().selector);
    if (type.scalar == Scalar::f64 && !device.info().fp64) return test::skip("no doubles");
    CHECK_NOTHROW(body(device, type));
  };
  std::vector<std::future<void>> runs;
  for (const Device& device : test::devices()) {
    const auto policy = device.info().is_gpu() ? std::launch::async : std::launch::deferred;
    for (const Type type :
         {type_of<float>, type_of<double>, type_of<std::complex<float>>, type_of<Wide>}) {
      runs.push_back(std::async(policy, run, device, type));
    }
  }
  for (std::future<void>& one : runs) one.get();
}

double error_bound(Type type, Index terms) {
  // Rounding errors of random signs grow as a random walk: each of the `terms` additions errs by
  // epsilon times a partial sum of about sqrt(terms). The worst case would hide a missing term.
  const double epsilon = type.scalar == Scalar::f32 ? std::numeric_limits<float>::epsilon()
                                                    : std::numeric_limits<double>::epsilon();
  return 4 * epsilon * static_cast<double>(terms + 4);
}

unsigned rounds(unsigned usual) { return test::thorough() ? 20 * usual : usual; }

void Mirror::fill(Wide on_device, Wide on_host) {
  const auto set = [&](Wide value) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (used[i]) values[i] = value;
    }
  };
  set(on_device);
  write_wide(buffer, values);
  set(on_host);
}

void Mirror::check(Index terms) const {
  const std::vector<Wide> found = read_wide(buffer);
  const double bound = error_bound(buffer.type(), terms);
  std::size_t at = 0;
  while (at < found.size() && std::abs(found[at] - values[at]) <= (used[at] ? bound : 0)) ++at;
  const std::size_t shown = std::min(at, found.size() - 1);
  CHECK_MESSAGE(at == found.size(), std::string(used[shown] ? "element " : "guard "), shown, " is ",
                found[shown], ", not ", values[shown]);
}

Draw::Draw(const Queue& queue, Type type, unsigned seed)
    : tidy(seed % 2 == 0), device_(queue.device()), type_(type), random_(seed) {}

Index Draw::between(Index least, Index most) {
  return least + static_cast<Index>(random_() % static_cast<std::uint64_t>(most - least + 1));
}

Index Draw::size(Index most) { return between(0, std::max<Index>(2, most >> between(0, 2) * 3)); }

Wide Draw::number() {
  const int bits = type_.scalar == Scalar::f32 ? 23 : 31;
  const auto real = [&] {
    return std::ldexp(static_cast<double>(random_() >> (31 - bits)), -bits) - 1;
  };
  return {real(), type_.lanes == 2 ? real() : 0};
}

Wide Draw::scalar() {
  const Index kind = between(0, 7);
  return kind < 2 ? Wide(static_cast<double>(kind)) : number();
}

CBLAS_ORDER Draw::order() { return between(0, 1) == 0 ? CblasRowMajor : CblasColMajor; }

CBLAS_TRANSPOSE Draw::op() {
  return std::array{CblasNoTrans, CblasTrans, CblasConjTrans, CblasConjNoTrans}.at(between(0, 3));
}

TestVector Draw::vector(Index size, Use use) {
  return vector(size, use, tidy ? 1 : std::array{1, 2, 5, -1, -3}.at(between(0, 4)));
}

TestVector Draw::vector(Index size, Use use, Index increment) {
  return {mirror({size, 1, 1}, {std::abs(increment), 0, 0}, use), size, increment};
}

TestMatrix Draw::matrix(Index rows, Index columns, CBLAS_ORDER order, CBLAS_TRANSPOSE op, Use use,
                        Index count, bool shared) {
  TestMatrix a{{}, rows, columns, order, op};
  const Index length = order == CblasRowMajor ? a.stored_columns() : a.stored_rows();
  const Index lines = order == CblasRowMajor ? a.stored_rows() : a.stored_columns();
  a.leading_dimension = tidy ? length / 8 * 8 + 8 : std::max<Index>(1, length + between(0, 3));
  a.stride = shared ? 0 : a.leading_dimension * lines + (tidy ? 8 : between(0, 3));
  static_cast<Mirror&>(a) = mirror({length, lines, count}, {1, a.leading_dimension, a.stride}, use);
  return a;
}

Mirror Draw::mirror(std::array<Index, 3> extents, std::array<Index, 3> steps, Use use) {
  Mirror made{.offset = guard_length + (tidy ? 0 : between(0, 7))};
  Index length = made.offset + 1 + guard_length;
  for (std::size_t d = 0; d < 3; ++d) length += std::max<Index>(extents[d] - 1, 0) * steps[d];
  made.values.assign(length, use == Use::input ? not_a_number : guard_value);
  made.used.assign(length, false);
  for (Index line = 0; line < extents[1] * extents[2]; ++line) {
    const Index start = made.offset + line % extents[1] * steps[1] + line / extents[1] * steps[2];
    for (Index at = start, i = 0; i < extents[0]; ++i, at += steps[0]) {
      made.values[at] = number();
      made.used[at] = true;
    }
  }
  made.buffer = device_.allocate_bytes(length * type_.size, type_);
  write_wide(made.buffer, made.values);
  return made;
}

}  // namespace kiln::blas::testing
