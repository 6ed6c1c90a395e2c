// What all the algorithms share: views, recordings, the pool and errors.
#include <algorithm>
#include <future>
#include <numeric>

#include "inputs.hpp"

namespace kiln::test {
namespace {

using Words = std::vector<std::uint32_t>;

void check_refused(const std::string& part, const std::function<void()>& call,
                   ErrorCode code = ErrorCode::invalid_argument) {
  const Error error = error_of(call);
  CHECK(error.code() == code);
  CHECK_CONTAINS(error.what(), part);
}

}  // namespace

TEST_CASE("views may start anywhere and overlap, and their neighbours stay") {
  for_each_device([](const Device& device) {
    const Queue queue = device.queue();
    Inputs inputs;
    constexpr std::size_t n = 9001;
    for (const std::size_t from : {0, 1, 1024}) {
      for (const std::size_t to : {0, 3, 1024}) {
        CAPTURE(from);
        CAPTURE(to);
        Words host = inputs.bits<std::uint32_t>(3 * n);
        const auto all = device.upload(host);
        const auto at = [&](std::size_t place) { return host.begin() + place; };

        kiln::exclusive_scan(queue, all.view(from, n), all.view(to));
        const Words terms(at(from), at(from + n));
        std::exclusive_scan(terms.begin(), terms.end(), at(to), 0U);
        kiln::reduce(queue, all.view(from, n), all.view(to + 5));
        host[to + 5] = std::accumulate(at(from), at(from + n), 0U);
        check_holds(all, host);

        const std::size_t second = n + 1024 + to;
        all.view(from, n).copy_to(all.view(second, n));
        kiln::sort(queue, all.view(from, n), all.view(second, n));
        std::sort(at(from), at(from + n));
        std::copy_n(at(from), n, at(second));
        check_holds(all, host);

        kiln::compact(queue, all.view(from, n), all.view(to), all.view(second), "x % 3 == 0");
        Words kept(at(from), at(from + n));
        std::erase_if(kept, [](std::uint32_t x) { return x % 3 != 0; });
        std::ranges::copy(kept, at(to));
        host[second] = kept.size();
        check_holds(all, host);
      }
    }
  });
}

TEST_CASE("a recording may hold a build, and each replay works on the data of its time") {
  for_each_device([](const Device& device) {
    constexpr std::size_t n = 20000;
    const auto keys = device.allocate<std::uint32_t>(n);
    const auto values = device.allocate<std::uint32_t>(n);
    const auto kept = device.allocate<std::uint32_t>(n);
    const auto numbers = device.allocate<std::uint32_t>(2);
    const Recording recording = device.record([&](const Queue& queue) {
      kiln::sort(queue, keys, values);
      kiln::exclusive_scan(queue, keys);
      kiln::reduce(queue, keys, numbers.view(0, 1));
      kiln::compact(queue, keys, kept, numbers.view(1), "x % 3 == 0 /* new */");
    });
    Inputs inputs;
    for (int replay = 0; replay < 2; ++replay) {
      Words host = inputs.bits<std::uint32_t>(n);
      keys.write(host);
      values.write(host);
      device.queue().replay(recording);

      std::ranges::sort(host);
      check_holds(values, host);
      std::exclusive_scan(host.begin(), host.end(), host.begin(), 0U);
      const std::uint32_t sum = std::accumulate(host.begin(), host.end(), 0U);
      std::erase_if(host, [](std::uint32_t x) { return x % 3 != 0; });
      check_holds(numbers, {sum, static_cast<std::uint32_t>(host.size())});
      check_holds(kept.view(0, host.size()), host);
    }
  });
}

TEST_CASE("threads may call at once, each with its own operator") {
  for_each_device([](const Device& device) {
    const auto values = device.upload(Words{5, 3, 8});
    const auto repeat = [&](const char* op) {
      const Queue queue = device.create_queue();
      std::uint32_t total = 0;
      for (int call = 0; call < 20; ++call) total += kiln::reduce(queue, values, op);
      return total;
    };
    auto product = std::async(std::launch::async, repeat, "a * b");
    CHECK(repeat("a ^ b") == 20 * (5 ^ 3 ^ 8));
    CHECK(product.get() == 20 * 120);
  });
}

TEST_CASE("a program is built once, until the algorithms are unloaded") {
  for_each_device([](const Device& device) {
    const TempFolder folder;
    const Operator op("OP(a, b)", "", "#include \"" + (folder / "op.h").string() + '"');
    const auto with = [&](const char* text) {
      write_file(folder / "op.h", text);
      return kiln::reduce(device.queue(), device.upload(Words{5, 3}), op);
    };
    CHECK(with("#define OP min") == 3);
    CHECK(with("#define OP max") == 3);
    unload_algorithms();
    CHECK(with("#define OP max") == 5);
  });
}

TEST_CASE("scratch memory comes from the pool and goes back") {
  for_each_device([](const Device& device) {
    const auto keys = device.upload(Inputs().bits<float>(20000));
    kiln::sort(device.queue(), keys);
    const PoolStats before = device.pool_stats();
    kiln::sort(device.queue(), keys);
    const PoolStats after = device.pool_stats();
    CHECK(after.hits > before.hits);
    CHECK(after.misses == before.misses);
    CHECK(after.used_bytes == before.used_bytes);
  });
}

TEST_CASE("text that does not compile is named, and nothing is written") {
  for_each_device([](const Device& device) {
    const Queue queue = device.queue();
    const auto values = device.upload(Words{1, 2, 3});
    const Error error = error_of([&] { kiln::inclusive_scan(queue, values, "a + c"); });
    CHECK(error.code() == ErrorCode::build_failed);
    CHECK_CONTAINS(error.what(), "cannot scan: the operator 'a + c' does not compile for uint");
    CHECK_CONTAINS(error.what(), "operator:1:5");
    check_refused(
        "the test 'x >' does not", [&] { std::ignore = kiln::compact(queue, values, "x >"); },
        ErrorCode::build_failed);
    check_refused(
        "T_must_have_12_bytes",
        [&] {
          kiln::inclusive_scan(queue, values.as<std::array<int, 3>>(),
                               {"a", "", "typedef int3 T;"});
        },
        ErrorCode::build_failed);
    check_holds(values, {1, 2, 3});
  });
}

TEST_CASE("a bad argument is named") {
  for_each_device([](const Device& device) {
    const Queue queue = device.queue();
    const auto four = device.upload(Words{4, 3, 2, 1});
    const auto three = device.allocate<std::uint32_t>(3);
    const auto none = three.view(0, 0);
    using Pair = std::array<std::uint32_t, 2>;
    check_refused("'results' has 3 elements, and needs room for 4",
                  [&] { kiln::inclusive_scan(queue, four, three); });
    check_refused("'a | b' has none", [&] { kiln::exclusive_scan(queue, four, "a | b"); });
    check_refused("no initial value", [&] { kiln::reduce(queue, none, four, "a | b"); });
    check_refused("'result' has 0 elements", [&] { kiln::reduce(queue, four, none); });
    check_refused("only numbers convert", [&] { kiln::reduce(queue, four.as<Pair>(), three); });
    check_refused("no element type", [&] { kiln::inclusive_scan(queue, four.as<std::byte>()); });
    check_refused("typedef T",
                  [&] { kiln::inclusive_scan(queue, three.as<std::array<int, 3>>()); });
    check_refused("'keys' was never allocated", [&] { kiln::sort(queue, Buffer<int>()); });
    check_refused("not a whole number", [&] { kiln::sort(queue, four.view_bytes(0, 7)); });
    check_refused("must be numbers, not uint2", [&] { kiln::sort(queue, four.as<Pair>()); });
    check_refused("'values' has 3 elements, and must have 4",
                  [&] { kiln::sort(queue, four, three); });
    check_refused("overlap", [&] { kiln::sort(queue, four.view(0, 3), four.view(1)); });
    check_refused("'kept' has 3", [&] { kiln::compact(queue, four, three, four); });
    check_refused("'kept' float", [&] { kiln::compact(queue, four, four.as<float>(), three); });
    check_refused("inside 'kept'", [&] { kiln::compact(queue, four, four, four.view(3)); });
    check_refused("'flags' has 3", [&] { kiln::compact(queue, four, four, three, three); });
    for (const Device& other : devices()) {
      if (other == device) continue;
      check_refused("'keys' is on " + device.info().selector,
                    [&] { kiln::sort(other.queue(), four); });
    }
    check_holds(four, {4, 3, 2, 1});
  });
}

TEST_CASE("2^32 - 1 elements work, and 2^32 are refused") {
  for_each_device([](const Device& device) {
    constexpr std::size_t n = UINT32_MAX;
    if (!device.info().is_gpu() || device.info().max_allocation <= n ||
        device.info().memory < 4 * n) {
      return skip("it takes a GPU with 16 GiB");
    }
    const Queue queue = device.queue();
    const auto all = device.allocate<std::uint8_t>(n + 1);
    check_refused("2^32 - 1", [&] { kiln::sort(queue, all); });

    const auto most = all.view(0, n);
    queue.fill(all, 1);
    most.write(0, std::vector<std::uint8_t>{9});
    kiln::sort(queue, most);
    check_holds(all.view(n - 2), {1, 9, 1});
    const auto total = device.allocate<std::uint64_t>(1);
    kiln::reduce(queue, most, total);
    check_holds(total, {n + 8});
    kiln::inclusive_scan(queue, most);
    check_holds(all.view(n - 2), {254, 7, 1});
  });
}

}  // namespace kiln::test
