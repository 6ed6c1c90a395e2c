#pragma once

#include <cstring>
#include <kiln/algorithms.hpp>
#include <kiln/vectors.hpp>
#include <random>
#include <test_support.hpp>
#include <vector>

namespace kiln::test {

/// Every type and size, which takes many builds. GPUs have the time.
inline bool in_full(const Device& device) { return thorough() || device.info().is_gpu(); }

/// Calls `body` with a value of each number type.
template <class Body>
void for_each_number(const Body& body) {
  [&]<class... T>(T... numbers) {
    (body(numbers), ...);
  }(std::int8_t{}, std::uint8_t{}, std::int16_t{}, std::uint16_t{}, std::int32_t{}, std::uint32_t{},
    std::int64_t{}, std::uint64_t{}, half{}, float{}, double{});
}

/// Seeded lengths and values.
class Inputs {
 public:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  /// Around the ends of packs, teams and tiles, and over more tiles than a GPU's scan looks back.
  std::vector<std::size_t> lengths(const Device& device, std::size_t on_gpu = 2500000) {
    std::vector<std::size_t> all{0, 1, 2, 3, 33, 511, 512, 513, 4096, 8191, 8192, 8193, 12288};
    for (const std::size_t limit : {100, 3000, 40000}) all.push_back(below(limit));
    if (in_full(device)) all.push_back((device.info().is_gpu() ? on_gpu : 300000) + below(9999));
    return all;
  }

  template <class T>
  std::vector<T> bits(std::size_t count) {
    std::vector<T> values(count);
    const std::span bytes = std::as_writable_bytes(std::span(values));
    for (std::size_t at = 0; at < bytes.size(); at += 8) {
      const std::uint64_t word = random_();
      std::memcpy(&bytes[at], &word, std::min<std::size_t>(8, bytes.size() - at));
    }
    return values;
  }

  /// From -3 to 3, whose sums every type has exactly or modulo its range.
  template <class T>
  std::vector<T> small(std::size_t count) {
    std::vector<T> values(count);
    for (T& value : values) value = static_cast<T>(static_cast<int>(below(7)) - 3);
    return values;
  }

 private:
  std::mt19937_64 random_{19};
};

/// Compares bits, and names the first element that differs.
inline void check_bytes(const RawBuffer& buffer, std::span<const std::byte> expected) {
  REQUIRE(buffer.size_bytes() == expected.size());
  std::vector<std::byte> got(expected.size());
  buffer.read_bytes(0, got);
  const std::size_t size = buffer.type().size;
  const bool same = got.empty() || std::memcmp(got.data(), expected.data(), got.size()) == 0;
  CHECK_MESSAGE(same, "element ", (std::ranges::mismatch(got, expected).in1 - got.begin()) / size,
                " of ", got.size() / size, " ", buffer.type().name());
}

template <class T>
void check_holds(const Buffer<T>& buffer, const std::vector<T>& expected) {
  check_bytes(buffer, std::as_bytes(std::span(expected)));
}

}  // namespace kiln::test
