#include "plain.hpp"

namespace kiln::test {

TEST_CASE("the pool reuses a freed block that fits, and counts it") {
  const Device device = plain_device();
  static_cast<void>(device.allocate_bytes(1000));
  CHECK(device.pool_stats().held_bytes == 1000);
  const RawBuffer too_small = device.allocate_bytes(100);
  const RawBuffer close = device.allocate_bytes(950);
  CHECK(close.size_bytes() == 950);
  const PoolStats stats = device.pool_stats();
  CHECK(stats.hits == 1);
  CHECK(stats.misses == 2);
  CHECK(stats.held_bytes == 0);
  CHECK(stats.used_bytes == 1100);
  CHECK(stats.peak_bytes == 1100);
}

TEST_CASE("the pool keeps to its limit, and trims") {
  const Device device = plain_device();
  device.set_pool_limit(10'000);
  for (const std::size_t bytes : {1000, 2000, 4000, 8000, 16'000}) {
    static_cast<void>(device.allocate_bytes(bytes));
    CHECK(device.pool_stats().held_bytes <= 10'000);
  }
  CHECK(device.pool_stats().held_bytes == 9000);
  device.trim_pool(5000);
  CHECK(device.pool_stats().held_bytes == 1000);
  device.set_pool_limit(0);
  static_cast<void>(device.allocate_bytes(1));
  CHECK(device.pool_stats().held_bytes == 0);
}

TEST_CASE("the pool frees what it holds before it reports out of memory") {
  const Device device = plain_device();
  device.set_pool_limit(64 << 20);
  static_cast<void>(device.allocate_bytes(20 << 20));
  const RawBuffer larger = device.allocate_bytes(30 << 20);
  CHECK(device.pool_stats().held_bytes == 0);

  const Error full = error_of([&] { static_cast<void>(device.allocate_bytes(10 << 20)); });
  CHECK(full.code() == ErrorCode::out_of_memory);
  CHECK_CONTAINS(full.what(), "buffers take 31457280");
  CHECK_CONTAINS(error_of([&] { static_cast<void>(device.allocate<int>(-1)); }).what(), "negative");
}

}  // namespace kiln::test
