#include <algorithm>

#include "subject.hpp"

namespace kiln::conformance {
namespace {

/// Launches `ids`, and checks every work-item's IDs and that no other ran.
void check_ids(const Kernels& kernels, const Range& range) {
  constexpr std::uint32_t untouched = 0xabababab;
  const auto [width, height, depth] = range.global_size();
  const std::size_t items = width * height * depth;
  const auto out = device().allocate<std::uint32_t>(9 * (items + 64));
  out.fill(untouched);
  device().queue().launch(kernels.kernel("ids"), range, out);
  const Numbers actual = out.read();

  const Size3 group =
      range.has_group() ? range.group_size() : Size3{actual[6], actual[7], actual[8]};
  REQUIRE(std::ranges::min(group) > 0);
  Numbers expected(actual.size(), untouched);
  for (std::size_t item = 0; item < items; ++item) {
    const std::uint64_t place[] = {item % width, item / width % height, item / width / height};
    std::uint32_t* row = &expected[9 * item];
    for (std::size_t axis = 0; axis < 3; ++axis) {
      row[axis] = place[axis] + range.global_offset()[axis];
      row[3 + axis] = place[axis] % group[axis];
      row[6 + axis] = group[axis];
    }
  }
  CHECK_SAME(actual, expected);
}

bool takes_group(const Kernel& kernel, const Size3& group) {
  const auto& extents = device().info().max_group_extent;
  const bool fits = group[0] * group[1] * group[2] <= kernel.max_group_size() &&
                    std::ranges::equal(group, extents, std::less_equal{});
  if (!fits) skip("the device's groups are too small");
  return fits;
}

/// Runs `launches` unless the plugin says that the language lacks what they need.
void if_supported(const Kernels& kernels, const std::function<void()>& launches) {
  try {
    launches();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unsupported || kernels.language() == language::opencl_c) throw;
    skip(kernels.file_name() + ": " + error.what());
  }
}

Numbers reversed_in_groups(Numbers numbers, std::size_t group) {
  for (auto first = numbers.begin(); first != numbers.end(); first += group) {
    std::reverse(first, first + group);
  }
  return numbers;
}

/// Launches `reverse_sized` with local memory for `words`, in the way of its language.
void reverse_sized(const Kernels& kernels, const Buffer<std::uint32_t>& data, std::size_t group,
                   std::size_t words) {
  const Kernel kernel = kernels.kernel("reverse_sized");
  Range range = Range(data.size()).group(group);
  if (kernel.parameters().size() == 1) {
    device().queue().launch(kernel, range.local_memory(words * 4), data);
  } else {
    device().queue().launch(kernel, range, data, local<std::uint32_t>(words));
  }
}

}  // namespace

TEST_CASE("launches: exactly the work-items asked for run, in 1, 2 and 3 dimensions") {
  for_each_language([](const Kernels& kernels) {
    check_ids(kernels, 1009);
    check_ids(kernels, {12, 5});
    check_ids(kernels, {3, 4, 7});
  });
}

TEST_CASE("launches: the group size is the one given") {
  for_each_language([](const Kernels& kernels) {
    if (!takes_group(kernels.kernel("ids"), {4, 3, 2})) return;
    check_ids(kernels, Range(20).group(4));
    check_ids(kernels, Range(8, 9, 4).group(4, 3, 2));
  });
}

TEST_CASE("launches: a group may be as large as the kernel says") {
  for_each_language([](const Kernels& kernels) {
    const std::uint32_t most =
        std::min(kernels.kernel("ids").max_group_size(), device().info().max_group_extent[0]);
    check_ids(kernels, Range(2 * most).group(most));
  });
}

TEST_CASE("launches: an offset is added to each global ID") {
  for_each_language([](const Kernels& kernels) {
    if_supported(kernels, [&] {
      check_ids(kernels, Range(6).group(1).offset(1000));
      check_ids(kernels, Range(3, 4, 7).offset(5, 60, 700));
      check_ids(kernels, Range(3, 4, 7));
    });
  });
}

TEST_CASE("launches: more than 65,535 groups run, in any dimension") {
  for_each_language([](const Kernels& kernels) {
    if_supported(kernels, [&] {
      check_ids(kernels, Range(66000).group(1));
      check_ids(kernels, Range(1, 66000).group(1, 1));
      check_ids(kernels, Range(1, 1, 66000).group(1, 1, 1));
    });
  });
}

TEST_CASE("launches: at_least covers the range") {
  for_each_language([](const Kernels& kernels) {
    constexpr std::uint32_t count = 1001;
    const auto x = device().upload(std::vector<float>(2 * count, 3));
    const auto y = device().upload(std::vector<float>(2 * count, 1));
    kernels.axpy(kernels.kernel("axpy"), device().queue(), at_least(count), {2.0F, x, y, count});
    std::vector<float> expected(count, 7);
    expected.resize(2 * count, 1);
    CHECK_SAME(y.read(), expected);
  });
}

TEST_CASE("launches: a range of no work-items does nothing") {
  const auto state = device().upload(Numbers{4});
  for (const Range& range : {Range(0), Range(5, 0), Range(0, 1, 1), at_least(0)}) {
    device().queue().launch(kernels().kernel("advance"), range, state, 1U, 1U);
  }
  CHECK_SAME(state.read(), {4});
}

TEST_CASE("launches: a group that is too large, or does not divide the range, is refused") {
  const Kernel kernel = kernels().kernel("advance");
  const std::uint32_t most = kernel.max_group_size();
  const auto state = device().zeros<std::uint32_t>(most + 10);
  const auto launch = [&](const Range& range) {
    device().queue().launch(kernel, range, state, 1U, 1U);
  };
  CHECK_REFUSED(launch(Range(most + 1).group(most + 1)), invalid_argument,
                {kernel.name(), std::to_string(most)});
  CHECK_REFUSED(launch(Range(10).group(4)), invalid_argument, {kernel.name()});
  CHECK_REFUSED(launch(Range(10).group(0)), invalid_argument, {kernel.name()});
  CHECK_REFUSED(launch(Range(-1)), invalid_argument, {kernel.name()});
  CHECK_SAME(state.read(), Numbers(state.size(), 0));
}

TEST_CASE("launches: a group shares its declared local memory across a barrier") {
  for_each_language([](const Kernels& kernels) {
    if (!kernels.has("reverse_groups")) return;
    const Kernel kernel = kernels.kernel("reverse_groups");
    if (!takes_group(kernel, {64, 1, 1})) return;
    const auto data = device().upload(counting(640));
    device().queue().launch(kernel, Range(640).group(64), data);
    CHECK_SAME(data.read(), reversed_in_groups(counting(640), 64));
  });
}

TEST_CASE("launches: local memory is sized at the launch, up to the device's limit") {
  for_each_language([](const Kernels& kernels) {
    if (!kernels.has("reverse_sized") || !takes_group(kernels.kernel("reverse_sized"), {96, 1, 1}))
      return;
    const std::size_t most = device().info().local_memory / 4;
    // A driver may keep a little for itself.
    for (const std::size_t words : {std::size_t{96}, most - 256}) {
      const auto data = device().upload(counting(960));
      reverse_sized(kernels, data, 96, words);
      CHECK_SAME(data.read(), reversed_in_groups(counting(960), 96));
    }
    CHECK_REFUSED(reverse_sized(kernels, device().zeros<std::uint32_t>(96), 96, most + 1),
                  invalid_argument, {"local memory"});
  });
}

}  // namespace kiln::conformance
