// Kernels that Vulkan or one of its drivers makes hard, run on every device that kiln-clc serves.
#include "test_support.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace kiln::test::random_kernels {
namespace {

void for_each_program(const std::function<void(const Device&, const Program&)>& body) {
  for_each_device([&](const Device& device) {
    if (device.info().backend == "opencl") return;
    if (!device.info().fp64 || !device.info().int64_atomics) {
      return skip("the device lacks doubles or 64-bit atomics");
    }
    body(device, device.build(Source::file(data_path("random_kernels/hard_cases.cl"))));
  });
}

template <class Real>
bool identical(Real a, Real b) {
  return (std::isnan(a) && std::isnan(b)) || (a == b && std::signbit(a) == std::signbit(b));
}

/// Triples whose sums cancel, or fall next to a tie, and then every mix of special values.
template <class Real>
std::vector<Real> fma_operands(int exponents, const std::vector<Real>& specials) {
  constexpr int digits = std::numeric_limits<Real>::digits;
  std::mt19937_64 random(1);
  const auto number = [&](int exponent) {
    // Few bits set, as ties need.
    std::uint64_t bits = random() | 1ULL << 63;
    for (auto thinning = random() % 5; thinning > 0; --thinning) bits &= random() | 1ULL << 63;
    const Real magnitude = std::ldexp(static_cast<Real>(bits >> (64 - digits)), exponent - digits);
    return random() % 2 == 0 ? magnitude : -magnitude;
  };
  const auto within = [&](int limit) { return static_cast<int>(random() % (2 * limit)) - limit; };
  std::vector<Real> operands;
  for (int i = 0; i < 50000; ++i) {
    const int a_exponent = within(exponents);
    const int b_exponent = within(exponents);
    const Real a = number(a_exponent);
    const Real b = number(b_exponent);
    const Real c = i % 4 == 0 ? -(a * b) : number(a_exponent + b_exponent + within(digits + 8));
    operands.insert(operands.end(), {a, b, c});
  }
  for (const Real a : specials) {
    for (const Real b : specials) {
      for (const Real c : specials) operands.insert(operands.end(), {a, b, c});
    }
  }
  return operands;
}

template <class Real>
void check_fma(const Device& device, const Kernel& kernel, const std::vector<Real>& in) {
  const auto out = device.allocate<Real>(in.size() / 3);
  device.queue().launch(kernel, out.size(), device.upload(in), out);
  const std::vector<Real> got = out.read();
  for (std::size_t i = 0; i < got.size(); ++i) {
    const Real expected = std::fma(in[3 * i], in[3 * i + 1], in[3 * i + 2]);
    if (identical(got[i], expected)) continue;
    FAIL("fma(", in[3 * i], ", ", in[3 * i + 1], ", ", in[3 * i + 2], ") is ", got[i], ", off by ",
         got[i] - expected);
  }
  CHECK(got.size() == in.size() / 3);
}

}  // namespace

TEST_CASE("a long loop gives the right result or an error, never a wrong result") {
  for_each_program([](const Device& device, const Program& program) {
    const auto run_loop = [&](std::uint32_t count) {
      const auto x = device.upload(std::vector<std::uint32_t>(8, 1));
      device.queue().launch(program.kernel("long_loop"), 8, x, count);
      const std::vector<std::uint32_t> got = x.read();
      std::uint32_t expected = 1;
      for (std::uint32_t i = 0; i < count; ++i) expected = expected * 1664525U + i;
      CHECK(got == std::vector(8, expected));
    };
    if (cuts_loops(device)) {
      for (const std::uint32_t count : {65536U, 1000000U}) {
        const Error error = error_of([&] { run_loop(count); });
        CHECK(error.code() == ErrorCode::execution_failed);
        CHECK_CONTAINS(error.what(), "loop");
      }
    } else {
      run_loop(1000000);
    }
    run_loop(65000);
  });
}

TEST_CASE("a work-item that leaves a loop early keeps its values") {
  for_each_program([](const Device& device, const Program& program) {
    const auto out = device.zeros<int>(8);
    device.queue().launch(program.kernel("sum_of_first_above"), Range(8).group(8),
                          device.upload(std::vector{2, 3, 5, 7, 11, 13}), out, 2);
    CHECK(out.read() == std::vector{5, 5, 8, 12, 12, 18, 18, 24});
  });
}

TEST_CASE("a private array holds private pointers") {
  for_each_program([](const Device& device, const Program& program) {
    const auto out = device.zeros<int>(4);
    device.queue().launch(program.kernel("pointer_pairs"), 4, out);
    CHECK(out.read() == std::vector{20, 10, 11, 21});
  });
}

TEST_CASE("a null pointer or a wrong index does no harm in code that never runs") {
  for_each_program([](const Device& device, const Program& program) {
    const auto out = device.zeros<int>(2);
    device.queue().launch(program.kernel("untaken_accesses"), 1, out);
    CHECK(out.read() == std::vector{7, 0});
  });
}

TEST_CASE("fma rounds once") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  // Floats stay clear of subnormals, which OpenCL lets a device flush.
  const auto floats = fma_operands<float>(30, {0.0F, -0.0F, 1, -2, 3e38F, -3e38F, INFINITY, NAN});
  const auto doubles = fma_operands<double>(
      560, {0.0, -0.0, 1, -2, 0.5, 1.7e308, -1.7e308, 5e-324, -3e-310, infinity, -infinity, NAN});
  for_each_program([&](const Device& device, const Program& program) {
    check_fma(device, program.kernel("fused_float"), floats);
    check_fma(device, program.kernel("fused_double"), doubles);
  });
}

TEST_CASE("doubles are rounded, divided and rooted exactly") {
  std::vector<double> in = {0,      0.5,          0.49999999999999994,
                            1.5,    2.5,          0x1p31 + 0.5,
                            0x1p52, 0x1p52 - 0.5, 0x1p52 + 1,
                            0x1p63, 1e308,        5e-324,
                            1e-308, INFINITY,     NAN};
  std::mt19937_64 random(2);
  while (in.size() < 2000) {
    in.push_back(std::ldexp(static_cast<double>(random()), -static_cast<int>(in.size() % 80)));
  }
  for (std::size_t i = 0; i < 2000; ++i) in.push_back(-in[i]);
  for_each_program([&](const Device& device, const Program& program) {
    const auto out = device.allocate<double>(8 * in.size());
    device.queue().launch(program.kernel("round_doubles"), in.size(), device.upload(in), out);
    const std::vector<double> got = out.read();
    for (std::size_t i = 0; i < got.size(); ++i) {
      const double x = in[i / 8];
      const std::array<double, 8> expected = {std::rint(x), std::round(x),        std::floor(x),
                                              std::ceil(x), std::trunc(x),        std::sqrt(x),
                                              3 / x,        static_cast<float>(x)};
      REQUIRE_MESSAGE(identical(got[i], expected.at(i % 8)), "function ", i % 8, " of ", x, " is ",
                      got[i], ", off by ", got[i] - expected.at(i % 8));
    }
  });
}

TEST_CASE("a hundred nested conditions are all obeyed") {
  std::vector<std::uint32_t> expected(128);
  for (std::uint32_t i = 0; i < expected.size(); ++i) {
    for (std::uint32_t step = 1; step <= std::min(i, 100U); ++step) {
      expected[i] += (i - step) * (i - step);
    }
  }
  for_each_program([&](const Device& device, const Program& program) {
    const auto x = device.zeros<std::uint32_t>(expected.size());
    device.queue().launch(program.kernel("deep_conditions"), expected.size(), x);
    CHECK(x.read() == expected);
  });
}

TEST_CASE("integers of over 64 bits are computed in full") {
  std::mt19937_64 random(3);
  std::vector<std::uint64_t> in;
  std::vector<std::uint64_t> expected;
  for (unsigned i = 0; i < 256; ++i) {
    const std::uint64_t a = random();
    const std::uint64_t b = random() >> (i % 64);
    std::uint64_t sum = 0;
    for (std::uint64_t k = 0; k < static_cast<std::uint32_t>(a) % 1000; ++k) sum += k * k;
    const __int128 product =
        __int128{static_cast<std::int64_t>(a)} * static_cast<std::int64_t>(b) - b;
    in.insert(in.end(), {a, b});
    expected.push_back(sum + (product < __int128{a} << 40 ? 1 : 0));
    expected.push_back((product >> (b & 127)) ^
                       ((static_cast<unsigned __int128>(product) << (a & 127)) >> 64));
  }
  for_each_program([&](const Device& device, const Program& program) {
    const auto x = device.upload(in);
    device.queue().launch(program.kernel("wide_integers"), in.size() / 2, x);
    CHECK(x.read() == expected);
  });
}

TEST_CASE("bytes and 32- and 64-bit atomics share local memory") {
  for_each_program([](const Device& device, const Program& program) {
    const auto out = device.zeros<std::int64_t>(6);
    device.queue().launch(program.kernel("mixed_local_atomics"), Range(32).group(32), out);
    CHECK(out.read() == std::vector<std::int64_t>{32LL << 33, -(31LL << 32), 496, -26, 77, 1});
  });
}

TEST_CASE("integer atomics take the bits of floats and doubles") {
  for_each_program([](const Device& device, const Program& program) {
    const auto x = device.upload(std::vector<double>{5, 0});
    const auto y = device.upload(std::vector<float>{5, 0});
    device.queue().launch(program.kernel("atomics_on_bits"), 1, x, y);
    CHECK(x.read() == std::vector<double>{5, 11});
    CHECK(y.read() == std::vector<float>{5, 16});
  });
}

TEST_CASE("constant data holds pointers, and no variable's address is null") {
  for_each_program([](const Device& device, const Program& program) {
    const auto out = device.zeros<int>(3);
    device.queue().launch(program.kernel("odd_pointers"), 3, out,
                          device.upload(std::vector{10, 20, 30}), local<int>(4));
    CHECK(out.read() == std::vector{107, 30, 1004});
  });
}

TEST_CASE("a private array may start out holding local pointers") {
  for_each_program([](const Device& device, const Program& program) {
    const auto out = device.zeros<int>(6);
    device.queue().launch(program.kernel("local_pointer_table"), Range(6).group(6), out);
    CHECK(out.read() == std::vector{1, 4, 2, 5, 0, 3});
  });
}

TEST_CASE("an infinite or NaN argument does not index past a table") {
  for_each_program([](const Device& device, const Program& program) {
    const auto x = device.upload(std::vector<double>{-1e300, INFINITY, NAN, NAN});
    device.queue().launch(program.kernel("hyperbolic"), 2, x);
    const std::vector<double> expected{-INFINITY, INFINITY, NAN, NAN};
    CHECK(std::ranges::equal(x.read(), expected, identical<double>));
  });
}

TEST_CASE("a conversion and its inverse do not cancel") {
  for_each_program([](const Device& device, const Program& program) {
    const auto x = device.upload(std::vector{2049.5, 16777217.0, -0.5, -0.5, 16777217.0, 0x1p53});
    device.queue().launch(program.kernel("round_trips"), 1, x);
    const std::vector<double> got = x.read();
    const std::vector<double> expected{2050, 16777216, 0, 0, 16777216, 0};
    for (std::size_t i = 0; i < got.size(); ++i) {
      CHECK_MESSAGE(identical(got[i], expected[i]), "result ", i, " is ", got[i]);
    }
  });
}

TEST_CASE("saturating arithmetic keeps all 64 bits, and the sign of a widened operand") {
  for_each_program([](const Device& device, const Program& program) {
    const auto x = device.upload(std::vector<std::uint64_t>{5ULL << 40, 3, 0xfffffff9});
    device.queue().launch(program.kernel("saturate_longs"), 1, x);
    CHECK(x.read() ==
          std::vector<std::uint64_t>{(5ULL << 40) + 3, (5ULL << 40) - 3, (5ULL << 40) - 7});
  });
}

TEST_CASE("sub-groups are full although a group's rows are narrow") {
  for_each_program([](const Device& device, const Program& program) {
    const std::uint32_t width = device.info().sub_group_size;
    if (width == 0) return skip("the device has no sub-groups");
    std::vector<std::uint32_t> expected(3 * 4 * 5, 4000000);
    for (std::uint32_t i = 0; i < expected.size(); ++i) {
      for (std::uint32_t j = 0; j < expected.size(); ++j)
        expected[i] += i / width == j / width ? j : 0;
    }
    const auto out = device.zeros<std::uint32_t>(expected.size());
    device.queue().launch(program.kernel("narrow_rows"), Range(3, 4, 5).group(3, 4, 5), out);
    CHECK(out.read() == expected);
  });
}

}  // namespace kiln::test::random_kernels
