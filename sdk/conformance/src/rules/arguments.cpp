#include "subject.hpp"

namespace kiln::conformance {
namespace {

struct Pair {
  std::int32_t x;
  float y;
};

bool reveals_types(const Kernels& kernels, const Kernel& kernel) {
  for (const Parameter& parameter : kernel.parameters()) {
    if (parameter.kind != ParameterKind::opaque && parameter.type.known()) continue;
    skip(kernels.file_name() + " does not reveal its parameters' types");
    return false;
  }
  return true;
}

/// Tries each kind of wrong argument on a build of `axpy`.
void check_refusals(const Kernels& kernels, const Program& program) {
  const Kernel kernel = kernels.kernel(program, "axpy");
  const auto x = device().upload(std::vector{1.0F});
  const auto y = device().upload(std::vector{5.0F});
  const auto launch = [&](const std::vector<Argument>& arguments) {
    kernels.axpy(kernel, device().queue(), at_least(1), arguments);
  };
  CHECK_REFUSED(launch({2.0F, x, y}), invalid_argument, {kernel.name(), "4 arguments"});
  CHECK_REFUSED(launch({2.0F, x, y, 1U, 1U}), invalid_argument, {kernel.name()});
  if (reveals_types(kernels, kernel)) {
    const auto integers = device().zeros<int>(1);
    const std::string y_name = kernel.parameters()[kernels.are_shaders() ? 1 : 2].name;
    CHECK_REFUSED(launch({2.0F, x, integers, 1U}), invalid_argument,
                  {kernel.name(), y_name, "float", "int"});
    CHECK_REFUSED(launch({2.0F, 1.0F, y, 1U}), invalid_argument, {kernel.name()});
    CHECK_REFUSED(launch({x, x, y, 1U}), invalid_argument, {kernel.name()});
    CHECK_REFUSED(launch({2.0F, x, local<float>(1), 1U}), invalid_argument, {kernel.name()});
    CHECK_REFUSED(launch({Pair{}, x, y, 1U}), invalid_argument, {kernel.name()});
    CHECK_REFUSED(launch({0.1, x, y, 1U}), invalid_argument, {"0.1"});
    CHECK_REFUSED(launch({2.0F, x, y, -1}), invalid_argument, {"-1"});
    CHECK_REFUSED(launch({2.0F, x, y, std::uint64_t{1} << 32}), invalid_argument, {"4294967296"});
  }
  CHECK_SAME(y.read(), {5.0F});
}

}  // namespace

TEST_CASE("arguments: values of every width, and structs, arrive intact") {
  for_each_language([](const Kernels& kernels) {
    const auto out = device().zeros<std::int64_t>(7);
    const std::int64_t wide = -0x123456789abcdef;
    device().queue().launch(kernels.kernel("mixed"), 1, out, std::int8_t{-100},
                            std::uint16_t{65000}, -2000000000, wide, 1.25F, Pair{-7, 2.5F});
    CHECK_SAME(out.read(), {-100, 65000, -2000000000, wide, 5, -7, 10});
  });
}

TEST_CASE("arguments: a value is copied at the launch") {
  const Queue queue = device().queue();
  const auto state = device().zeros<std::uint32_t>(slow_size);
  advance_slowly(queue, state);
  std::uint32_t add = 5;
  queue.launch(kernels().kernel("advance"), slow_size, state, add, 1U);
  add = 6;
  queue.launch(kernels().kernel("advance"), slow_size, state, add, 1U);
  CHECK_SAME(state.read(), Numbers(slow_size, advanced(advanced(slow_result(), 5), 6)));
}

TEST_CASE("arguments: a number that converts without loss is accepted") {
  for_each_language([](const Kernels& kernels) {
    const Kernel kernel = kernels.kernel("axpy");
    if (!reveals_types(kernels, kernel)) return;
    const auto x = device().upload(std::vector{1.0F, 2.0F});
    const auto y = device().zeros<float>(2);
    kernels.axpy(kernel, device().queue(), at_least(2), {3, x, y, std::size_t{2}});
    kernels.axpy(kernel, device().queue(), at_least(2), {0.5, x, y, 2.0});
    CHECK_SAME(y.read(), {3.5F, 7.0F});
  });
}

TEST_CASE("arguments: a wrong count, kind or type is refused, and nothing runs") {
  for_each_language(
      [](const Kernels& kernels) { check_refusals(kernels, device().build(kernels.source())); });
}

TEST_CASE("arguments: they are checked after a cache hit too") {
  for_each_language([](const Kernels& kernels) {
    static_cast<void>(device().build(kernels.source()));
    device().clear_memory_cache();
    const Program program = device().build(kernels.source());
    CHECK(to_string(program.origin()) == "disk");
    check_refusals(kernels, program);
  });
}

TEST_CASE("arguments: a null or empty buffer may be passed to a kernel that leaves it alone") {
  for_each_language([](const Kernels& kernels) {
    const Kernel kernel = kernels.kernel("axpy");
    const auto y = device().upload(std::vector{5.0F});
    kernels.axpy(kernel, device().queue(), at_least(1), {2.0F, nullptr, y, 0U});
    kernels.axpy(kernel, device().queue(), at_least(1), {2.0F, device().allocate<float>(0), y, 0U});
    CHECK_SAME(y.read(), {5.0F});
  });
}

TEST_CASE("arguments: one buffer may be passed twice") {
  for_each_language([](const Kernels& kernels) {
    const auto y = device().upload(std::vector{1.0F, 2.0F});
    kernels.axpy(kernels.kernel("axpy"), device().queue(), at_least(2), {2.0F, y, y, 2U});
    CHECK_SAME(y.read(), {3.0F, 6.0F});
  });
}

TEST_CASE("arguments: a kernel sees an aligned view from its start") {
  for_each_language([](const Kernels& kernels) {
    const std::size_t step = std::max<std::size_t>(device().info().view_alignment / 4, 1);
    Numbers expected = counting(3 * step + 8);
    const auto state = device().upload(expected);
    for (const std::size_t first : {step, 3 * step}) {
      device().queue().launch(kernels.kernel("advance"), 1, state.view(first, 1), 9U, 1U);
      expected[first] = advanced(expected[first], 9);
    }
    CHECK_SAME(state.read(), expected);
  });
}

TEST_CASE("arguments: a misaligned view is refused, with the alignment") {
  const std::uint32_t alignment = device().info().view_alignment;
  if (alignment == 1) return skip("the device takes any view");
  const auto bytes = device().zeros<std::uint8_t>(8);
  CHECK_REFUSED(device().queue().launch(kernels().kernel("store_at"), 1, bytes.view(1),
                                        std::uint64_t{0}, std::uint8_t{1}),
                invalid_argument, {std::to_string(alignment)});
}

TEST_CASE("arguments: another device's buffer, kernel or recording is refused") {
  if (subject().other_selector.empty()) return skip("there is no second device");
  const Device other = open_device(subject().other_selector);
  const auto own = device().zeros<std::uint32_t>(4);
  const auto foreign = other.zeros<std::uint32_t>(4);
  const Recording recording = device().record([&](const Queue& queue) { queue.fill(own, 1); });
  CHECK_REFUSED(advance(device().queue(), foreign, 1), invalid_argument, {"another device"});
  CHECK_REFUSED(advance(other.queue(), foreign, 1), invalid_argument, {"another device"});
  CHECK_REFUSED(device().queue().fill(foreign, 1), invalid_argument, {"another device"});
  CHECK_REFUSED(other.queue().replay(recording), invalid_argument, {"another device"});
}

}  // namespace kiln::conformance
