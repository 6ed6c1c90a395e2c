#include "inputs.hpp"

namespace kiln::test {
namespace {

template <class T>
void check_positives(const Device& device) {
  Inputs inputs;
  for (const std::size_t n : inputs.lengths(device)) {
    const std::vector<T> values = inputs.small<T>(n);
    std::vector<T> expected;
    for (std::size_t i = 0; i < n; ++i) {
      if (values[i] > 0 && i % 5 != 1) expected.push_back(values[i]);
    }
    check_holds(kiln::compact(device.queue(), device.upload(values), "x > 0 && i % 5 != 1"),
                expected);
  }
}

}  // namespace

TEST_CASE("a test keeps its values in order") {
  for_each_device([](const Device& device) {
    if (!in_full(device)) return check_positives<half>(device);
    for_each_number([&]<class T>(T) {
      if (std::is_same_v<T, double> && !device.info().fp64) return skip("no double precision");
      check_positives<T>(device);
    });
  });
}

TEST_CASE("flags keep none, some or all, in place, and what follows stays") {
  using Point = std::array<float, 3>;
  for_each_device([](const Device& device) {
    Inputs inputs;
    for (const std::size_t n : inputs.lengths(device)) {
      const std::vector<Point> values = inputs.bits<Point>(n);
      const std::size_t quarters = inputs.below(5);
      std::vector<std::uint8_t> flags(n);
      std::vector<Point> expected = values;
      std::uint32_t kept = 0;
      for (std::size_t i = 0; i < n; ++i) {
        flags[i] = inputs.below(4) < quarters ? 1 + inputs.below(255) : 0;
        if (flags[i] != 0) expected[kept++] = values[i];
      }
      const Buffer<Point> buffer = device.upload(values);
      const auto count = device.upload(std::vector<std::uint32_t>{99});
      kiln::compact(device.queue(), buffer, buffer, count, device.upload(flags));
      check_holds(count, {kept});
      check_holds(buffer, expected);
    }
  });
}

}  // namespace kiln::test
