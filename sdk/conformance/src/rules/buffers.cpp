#include <algorithm>
#include <cstring>
#include <random>

#include "subject.hpp"

namespace kiln::conformance {
namespace {

using Bytes = std::vector<std::uint8_t>;

Bytes noise(std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  Bytes bytes(count + 8);
  for (std::size_t at = 0; at < count; at += 8) {
    const std::uint64_t word = random();
    std::memcpy(&bytes[at], &word, sizeof word);
  }
  bytes.resize(count);
  return bytes;
}

}  // namespace

TEST_CASE("buffers: what is uploaded is read back, at any size") {
  for (const std::size_t size : {1, 3, 4, 255, 4096, 65536, 65540, (1 << 20) + 1, (21 << 20) + 3}) {
    CAPTURE(size);
    const Bytes bytes = noise(size, size);
    const auto buffer = device().upload(bytes);
    CHECK(buffer.size() == size);
    CHECK_SAME(buffer.read(), bytes);
  }
}

TEST_CASE("buffers: a partial write leaves its neighbours untouched") {
  const auto buffer = device().upload(Numbers{1, 2, 3, 4});
  buffer.write(1, Numbers{20, 30});
  CHECK_SAME(buffer.read(), {1, 20, 30, 4});
}

TEST_CASE("buffers: a partial read gives that part, and writes no further") {
  const auto buffer = device().upload(counting(100));
  Numbers host(5, 7);
  buffer.read_into(41, std::span(host).subspan(1, 3));
  CHECK_SAME(host, {7, 41, 42, 43, 7});
}

TEST_CASE("buffers: a view shares its buffer's memory, and keeps it alive") {
  auto buffer = device().upload(counting(10));
  const auto inner = buffer.view(2, 6).view(1, 3);
  inner.write(Numbers{30, 40, 50});
  CHECK_SAME(buffer.read(), {0, 1, 2, 30, 40, 50, 6, 7, 8, 9});
  buffer = {};
  device().trim_pool();
  const auto newer = device().zeros<std::uint32_t>(10);
  CHECK_SAME(inner.read(), {30, 40, 50});
}

TEST_CASE("buffers: a fill of any width and alignment covers exactly its range") {
  const Bytes before = noise(160, 1);
  const auto buffer = device().upload(before);
  for (const std::size_t width : {1, 2, 3, 4, 8, 12}) {
    for (const auto& [offset, count] : {std::pair{0, 8}, {1, 1}, {2, 1}, {3, 7}, {6, 4}, {4, 11}}) {
      INFO("width ", width, ", offset ", offset, ", count ", count);
      const Bytes pattern = noise(width, offset);
      Bytes expected = before;
      for (std::size_t at = 0; at < width * count; ++at)
        expected[offset + at] = pattern[at % width];
      buffer.write(before);
      buffer.view(offset, width * count).fill_bytes(std::as_bytes(std::span(pattern)));
      CHECK_SAME(buffer.read(), expected);
    }
  }
}

TEST_CASE("buffers: a copy honours both offsets, within one buffer too") {
  const auto from = device().upload(counting(8, 10));
  const auto to = device().zeros<std::uint32_t>(8);
  from.view(1, 3).copy_to(to.view(4));
  CHECK_SAME(to.read(), {0, 0, 0, 0, 11, 12, 13, 0});
  from.view(5, 3).copy_to(from.view(2));
  CHECK_SAME(from.read(), {10, 11, 15, 16, 17, 15, 16, 17});
}

TEST_CASE("buffers: a large copy reaches its last byte and no further, at any alignment") {
  const Bytes bytes = noise((3 << 20) + 4099, 4);
  const auto from = device().upload(bytes);
  for (const auto& [source, target] : {std::pair{0, 0}, {16, 48}, {4, 16}, {1, 2}}) {
    const auto to = device().zeros<std::uint8_t>(bytes.size() + 100);
    Bytes expected(to.size());
    std::copy(bytes.begin() + source, bytes.end(), expected.begin() + target);
    from.view(source).copy_to(to.view(target));
    CHECK_SAME(to.read(), expected);
  }
}

TEST_CASE("buffers: random writes, fills, copies and reads match a model") {
  constexpr std::size_t size = 200000;
  constexpr std::size_t steps = 200;
  std::mt19937 random(1);
  Bytes model = noise(size, 2);
  const Bytes source = noise(size, 3);
  const auto buffer = device().upload(model);
  const Queue queue = device().create_queue();
  std::vector<std::pair<Bytes, Bytes>> reads;
  reads.reserve(steps);
  for (std::size_t step = 0; step < steps; ++step) {
    const std::size_t grain = random() % 2 == 0 ? 1 : 4;
    const std::size_t count =
        grain * (1 + random() % (random() % 2 == 0 ? 9 : size / 2 / grain - 1));
    const std::size_t at = random() % (size - count) / grain * grain;
    const std::size_t apart = at < count ? at + count : at - count;
    const auto part = buffer.view(at, count);
    const unsigned action = random() % 4;
    if (action == 0) {
      queue.write_async(part, std::span(source).subspan(step, count));
      std::copy_n(&source[step], count, &model[at]);
    } else if (action == 1) {
      queue.fill(part, source[step]);
      std::fill_n(&model[at], count, source[step]);
    } else if (action == 2 && apart + count <= size) {
      queue.copy(buffer.view(apart, count), part);
      std::copy_n(&model[apart], count, &model[at]);
    } else {
      reads.emplace_back(Bytes(count), Bytes(&model[at], &model[at] + count));
      queue.read_async(part, reads.back().first);
    }
  }
  queue.finish();
  for (const auto& [actual, expected] : reads) CHECK_SAME(actual, expected);
  CHECK_SAME(buffer.read(), model);
}

TEST_CASE("buffers: zero lengths do nothing") {
  const auto empty = device().upload(Numbers{});
  const auto buffer = device().upload(Numbers{1, 2});
  empty.fill(3);
  empty.copy_to(buffer);
  buffer.write(2, Numbers{});
  device().queue().fill(buffer.view(1, 0), 9);
  device().queue().copy(empty, empty);
  CHECK(empty.read().empty());
  CHECK(buffer.read(2, 0).empty());
  CHECK_SAME(buffer.read(), {1, 2});
}

TEST_CASE("buffers: a range outside the buffer is refused, and changes nothing") {
  const auto buffer = device().upload(counting(4));
  CHECK_REFUSED(buffer.write(3, Numbers{9, 9}), invalid_argument);
  CHECK_REFUSED(buffer.read(5, 0), invalid_argument);
  CHECK_REFUSED(buffer.view(2, SIZE_MAX), invalid_argument);
  CHECK_REFUSED(device().zeros<std::uint32_t>(5).copy_to(buffer), invalid_argument);
  CHECK_REFUSED(buffer.view(0, 3).copy_to(buffer.view(1)), invalid_argument, {"overlap"});
  CHECK_SAME(buffer.read(), counting(4));
}

TEST_CASE("buffers: an allocation that is too large is refused, and the device goes on") {
  const std::uint64_t most = device().info().max_allocation;
  CHECK_REFUSED(device().allocate_bytes(most + 1), out_of_memory, {std::to_string(most)});
  CHECK_REFUSED(device().allocate<double>(SIZE_MAX / 2), out_of_memory);
  CHECK_REFUSED(device().allocate_host<char>(std::size_t{1} << 60), out_of_memory);
  CHECK_SAME(device().upload(counting(4)).read(), counting(4));
}

TEST_CASE("buffers: thousands of small ones stay apart") {
  const Queue queue = device().queue();
  const Numbers expected = counting(5000);
  const auto gathered = device().allocate<std::uint32_t>(expected.size());
  std::vector<Buffer<std::uint32_t>> buffers;
  for (const std::uint32_t value : expected) {
    queue.fill(buffers.emplace_back(device().allocate<std::uint32_t>(1 + value % 70)), value);
  }
  for (const std::uint32_t at : expected) queue.copy(buffers[at].view(0, 1), gathered.view(at));
  CHECK_SAME(gathered.read(), expected);
}

TEST_CASE("buffers: bytes beyond 4 GiB are reached by transfers and kernels") {
  constexpr std::uint64_t far = std::uint64_t{1} << 32;
  if (device().info().max_allocation < far + 4096) return skip("no buffer may exceed 4 GiB");
  const auto large = device().allocate<std::uint8_t>(far + 4096);
  // On a CPU, only the pages that are touched take memory.
  (device().info().is_gpu() ? large : large.view(far - 4096)).fill(1);
  large.view(0, 16).fill(2);
  large.write(far - 1, Bytes{3, 4});
  const auto small = device().allocate<std::uint8_t>(2);
  large.view(far - 1, 2).copy_to(small);
  small.copy_to(large.view(far + 2));
  CHECK_SAME(large.read(far - 2, 7), {1, 3, 4, 1, 3, 4, 1});
  for_each_language([&](const Kernels& kernels) {
    large.view(far + 8, 3).fill(0);
    device().queue().launch(kernels.kernel("store_at"), 1, large, far + 9, std::uint8_t{5});
    CHECK_SAME(large.read(far + 8, 3), {0, 5, 0});
  });
  CHECK_SAME(large.read(0, 16), Bytes(16, 2));
}

TEST_CASE("buffers: a copy may go to and from another device") {
  if (subject().other_selector.empty()) return skip("there is no second device");
  const auto here = device().zeros<std::uint32_t>(slow_size);
  const auto there = open_device(subject().other_selector).zeros<std::uint32_t>(slow_size);
  advance_slowly(device().queue(), here);
  device().queue().copy(here, there);
  CHECK_SAME(there.read(), Numbers(slow_size, slow_result()));
  there.write(counting(slow_size));
  there.copy_to(here);
  CHECK_SAME(here.read(), counting(slow_size));
}

}  // namespace kiln::conformance
