#include <algorithm>
#include <cmath>
#include <numeric>

#include "inputs.hpp"
#include "shape.hpp"

namespace kiln::test {
namespace {

/// Where each element of the stated order comes from.
std::vector<std::uint32_t> stable_order(const std::vector<long double>& keys) {
  std::vector<std::uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [at = keys.data()](std::uint32_t a, std::uint32_t b) {
                     return at[a] < at[b] || (!std::isnan(at[a]) && std::isnan(at[b]));
                   });
  return order;
}

template <class T>
std::vector<T> picked(const std::vector<T>& values, const std::vector<std::uint32_t>& order) {
  std::vector<T> result(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) result[i] = values[order[i]];
  return result;
}

/// Any bits, with many repeats and the values at the ends of the order.
template <class Key>
std::vector<Key> random_keys(Inputs& inputs, std::size_t count) {
  std::vector<Key> special{Key(0), static_cast<Key>(-1), Key(1), Key(2)};
  if constexpr (std::is_integral_v<Key>) {
    special[2] = std::numeric_limits<Key>::min();
    special[3] = std::numeric_limits<Key>::max();
  } else {
    for (const float value : {-0.0F, INFINITY, -INFINITY, NAN, -NAN}) special.push_back(value);
  }
  std::vector<Key> keys = inputs.bits<Key>(count);
  const std::size_t one_in = 1 + inputs.below(4);
  for (Key& key : keys) {
    if (inputs.below(one_in) == 0) key = special[inputs.below(special.size())];
  }
  return keys;
}

/// `sort` takes buffers of the keys and of the values, and says whether it moved the values.
template <class Key, class Value = std::uint32_t>
void check_sort(const Device& device,
                const std::function<bool(const RawBuffer&, const RawBuffer&)>& sort) {
  Inputs inputs;
  for (const std::size_t n : inputs.lengths(device, 300000)) {
    const std::vector<Key> keys = random_keys<Key>(inputs, n);
    const std::vector<Value> values = inputs.bits<Value>(n);
    const std::vector<std::uint32_t> order = stable_order({keys.begin(), keys.end()});
    const Buffer<Key> key_buffer = device.upload(keys);
    const Buffer<Value> value_buffer = device.upload(values);
    if (sort(key_buffer, value_buffer)) check_holds(value_buffer, picked(values, order));
    check_holds(key_buffer, picked(keys, order));
  }
}

bool sort_keys(const RawBuffer& keys, const RawBuffer&) {
  kiln::sort(keys.device().queue(), keys);
  return false;
}

bool sort_pairs(const RawBuffer& keys, const RawBuffer& values) {
  kiln::sort(keys.device().queue(), keys, values);
  return true;
}

}  // namespace

TEST_CASE("keys sort as with std::stable_sort, with NaN last and their bits kept") {
  for_each_device([](const Device& device) {
    if (!in_full(device)) return check_sort<float>(device, sort_keys);
    for_each_number([&]<class Key>(Key) { check_sort<Key>(device, sort_keys); });
  });
}

TEST_CASE("values of any size follow their keys, and those of equal keys keep their order") {
  for_each_device([](const Device& device) {
    check_sort<std::int8_t, std::array<std::uint16_t, 3>>(device, sort_pairs);
    check_sort<std::uint32_t>(device, sort_pairs);
    if (!in_full(device)) return;
    check_sort<double, std::uint8_t>(device, sort_pairs);
    check_sort<half, std::array<std::uint64_t, 5>>(device, sort_pairs);
  });
}

TEST_CASE("a GPU without sub-groups sorts too") {
  for_each_device([](const Device& device) {
    check_sort<std::int16_t>(device, [&](const RawBuffer& keys, const RawBuffer& values) {
      algorithms::sort(device.queue(), keys, &values, {.group = 64, .team = 1, .rows = 4});
      return true;
    });
  });
}

}  // namespace kiln::test
