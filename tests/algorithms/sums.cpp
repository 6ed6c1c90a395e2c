#include <numeric>

#include "inputs.hpp"
#include "shape.hpp"

namespace kiln::test {
namespace {

/// x -> scale x + shift. Applying one after another is associative and does not commute.
using Affine = std::array<std::uint32_t, 2>;

Affine compose(const Affine& a, const Affine& b) { return {a[0] * b[0], a[1] * b[0] + b[1]}; }

constexpr Affine first_map{3, 7};

Operator composition() { return {"(T)(a.x * b.x, a.y * b.x + b.y)", "(T)(3, 7)"}; }

/// An odd scale never forgets what came before it.
std::vector<Affine> random_maps(Inputs& inputs, std::size_t count) {
  std::vector<Affine> maps = inputs.bits<Affine>(count);
  for (Affine& map : maps) map[0] |= 1;
  return maps;
}

std::vector<Affine> maps_before(std::vector<Affine> maps) {
  std::exclusive_scan(maps.begin(), maps.end(), maps.begin(), first_map, compose);
  return maps;
}

template <class In, class Out>
void check_sums(const Device& device) {
  Inputs inputs;
  for (const std::size_t n : inputs.lengths(device)) {
    const std::vector<In> values = inputs.small<In>(n);
    // Exact for floats, and modulo the range of any integer.
    std::conditional_t<std::is_integral_v<Out>, std::uint64_t, double> sum = 0;
    std::vector<Out> sums{Out(0)};
    for (const In value : values) sums.push_back(static_cast<Out>(sum += static_cast<Out>(value)));

    const Buffer<In> buffer = device.upload(values);
    const Buffer<Out> results = device.allocate<Out>(n);
    const Buffer<Out> total = device.allocate<Out>(1);
    kiln::reduce(device.queue(), buffer, total);
    check_holds(total, {sums.back()});
    kiln::exclusive_scan(device.queue(), buffer, results);
    check_holds(results, {sums.begin(), sums.end() - 1});
    if (!in_full(device)) continue;
    kiln::inclusive_scan(device.queue(), buffer, results);
    check_holds(results, {sums.begin() + 1, sums.end()});
  }
}

template <class T>
void check_extremes(const Device& device) {
  const std::vector<T> values = Inputs().small<T>(9000);
  const Buffer<T> buffer = device.upload(values);
  const auto [lowest, highest] = std::ranges::minmax(values);
  CHECK((kiln::reduce(device.queue(), buffer, Operator::minimum()) == lowest));
  CHECK((kiln::reduce(device.queue(), buffer, Operator::maximum()) == highest));
}

}  // namespace

TEST_CASE("sums of numbers agree with the host's") {
  for_each_device([](const Device& device) {
    check_sums<std::uint32_t, std::uint32_t>(device);
    check_sums<std::int8_t, half>(device);
    if (!in_full(device)) return;
    check_sums<std::uint8_t, std::int64_t>(device);
    for_each_number([&]<class T>(T) {
      if (std::is_same_v<T, double> && !device.info().fp64) return skip("no double precision");
      check_sums<T, T>(device);
      check_extremes<T>(device);
    });
  });
}

TEST_CASE("an operator need not commute, and its initial value counts once") {
  for_each_device([](const Device& device) {
    Inputs inputs;
    for (const std::size_t n : inputs.lengths(device)) {
      std::vector<Affine> maps = random_maps(inputs, n);
      const Buffer<Affine> buffer = device.upload(maps);
      CHECK((kiln::reduce(device.queue(), buffer, composition()) ==
             std::accumulate(maps.begin(), maps.end(), first_map, compose)));

      kiln::inclusive_scan(device.queue(), buffer, composition().expression);
      std::inclusive_scan(maps.begin(), maps.end(), maps.begin(), compose);
      check_holds(buffer, maps);
    }
  });
}

TEST_CASE("a scan ends, and is right, if no group before a tile has run") {
  for_each_device([](const Device& device) {
    using namespace algorithms;
    Shape shape = shape_for(device, Work::sums);
    shape.rows = 2;
    shape.window = 3;
    shape.patience = 2;
    shape.last_first = true;
    Inputs inputs;
    for (const std::size_t tiles : {2, 3, 4, 5, 23}) {
      const std::vector<Affine> maps = random_maps(inputs, tiles * shape.group * shape.rows - 1);
      const Buffer<Affine> buffer = device.upload(maps);
      scan(device.queue(), buffer, buffer, composition(), Scan::exclusive, shape);
      check_holds(buffer, maps_before(maps));
    }
  });
}

TEST_CASE("a scan of floats has the same bits in whatever order its groups run") {
  for_each_device([](const Device& device) {
    using namespace algorithms;
    if (!in_full(device)) return skip("it is in the long form");
    Inputs inputs;
    std::vector<float> values(device.info().is_gpu() ? 2000000 : 30000);
    for (float& value : values) value = 1 / static_cast<float>(1 + inputs.below(1000));
    const Buffer<float> forwards = device.upload(values);
    const Buffer<float> backwards = device.upload(values);
    kiln::inclusive_scan(device.queue(), forwards);
    Shape shape = shape_for(device, Work::sums);
    shape.last_first = true;
    scan(device.queue(), backwards, backwards, Operator::sum(), Scan::inclusive, shape);
    check_holds(backwards, forwards.read());
    CHECK(forwards.read().back() ==
          doctest::Approx(std::accumulate(values.begin(), values.end(), 0.0)).epsilon(1e-4));
  });
}

TEST_CASE("a minimum keeps NaN, and starts from infinity") {
  for_each_device([](const Device& device) {
    const auto minimum = [&](const std::vector<float>& values) {
      return kiln::reduce(device.queue(), device.upload(values), Operator::minimum());
    };
    CHECK(minimum({}) == INFINITY);
    CHECK(minimum({2, -1, 3}) == -1);
    CHECK(std::isnan(minimum({NAN, 1, 2})));
    CHECK(std::isnan(minimum({1, 2, 3, 4, 5, NAN, 0})));
  });
}

TEST_CASE("definitions give structs and functions, and their macros stay the user's") {
  struct Run {
    std::uint16_t first, last, rises;
  };
  const Operator join("join(a, b)", "", R"(
      #define ROWS 1
      typedef struct { ushort first, last, rises; } T;
      T join(T a, T b) { return (T){a.first, b.last, a.rises + b.rises + ROWS * (a.last < b.first)}; })");
  for_each_device([&](const Device& device) {
    std::vector<Run> runs;
    int rises = 0;
    for (const std::uint16_t value : Inputs().bits<std::uint16_t>(5001)) {
      rises += !runs.empty() && runs.back().last < value;
      runs.push_back({value, value, 0});
    }
    const Run whole = kiln::reduce(device.queue(), device.upload(runs), join);
    CHECK(whole.first == runs.front().first);
    CHECK(whole.last == runs.back().last);
    CHECK(whole.rises == rises);
  });
}

}  // namespace kiln::test
