#include <algorithm>
#include <bit>

#include "subject.hpp"

namespace kiln::conformance {

TEST_CASE("device: it describes itself") {
  const DeviceInfo info = device().info();
  CHECK(info.selector.starts_with(info.backend + ":"));
  CHECK_FALSE(info.name.empty());
  CHECK_FALSE(info.target.empty());
  CHECK_FALSE(info.languages.empty());
  CHECK(info.max_group_size >= 1);
  CHECK(std::ranges::min(info.max_group_extent) >= 1);
  CHECK(std::has_single_bit(info.view_alignment));
  CHECK(info.max_allocation > 0);
  CHECK(info.max_allocation <= info.memory);
}

TEST_CASE("device: opening it again gives the same one") {
  const Device first = device();
  CHECK(open_device(first.info().selector) == first);
  CHECK(first.queue().device() == first);
  CHECK(first.allocate<float>(1).device() == first);
}

TEST_CASE("device: native handles are distinct, or refused as unsupported") {
  const auto first = device().allocate<float>(4);
  const auto second = device().allocate<float>(4);
  try {
    CHECK(first.native_handle() != 0);
    CHECK(first.native_handle() != second.native_handle());
    CHECK(first.view(1).native_handle() == first.native_handle());
    CHECK(device().native_context() != 0);
    CHECK(device().create_queue().native_handle() != 0);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unsupported) throw;
    skip(error.what());
  }
}

TEST_CASE("programs: ID n is the n-th kernel, in order of name") {
  for_each_language([](const Kernels& kernels) {
    const Program program = device().build(kernels.source());
    const std::vector<Kernel> all = program.kernels();
    REQUIRE(all.size() == program.kernel_count());
    REQUIRE(all.size() >= (kernels.are_shaders() ? 1 : 5));
    for (std::size_t id = 0; id < all.size(); ++id) {
      CHECK(all[id].id() == id);
      CHECK(program.kernel(id).name() == all[id].name());
      CHECK(program.kernel(all[id].name()).id() == id);
      if (id > 0) CHECK(all[id - 1].name() < all[id].name());
    }
  });
}

TEST_CASE("programs: a kernel found by ID runs its own code") {
  for_each_language([](const Kernels& kernels) {
    if (kernels.are_shaders()) return skip("a shader has one kernel");
    const Program program = device().build(kernels.source());
    const auto state = device().upload(Numbers{7});
    device().queue().launch(program.kernel(std::size_t{0}), 1, state, 3U, 1U);
    CHECK(state.read()[0] == advanced(7, 3));
    const auto bytes = device().zeros<std::uint8_t>(4);
    device().queue().launch(program.kernel(program.kernel_count() - 1), 1, bytes, std::uint64_t{2},
                            std::uint8_t{9});
    CHECK_SAME(bytes.read(), {0, 0, 9, 0});
  });
}

TEST_CASE("programs: a wrong name or ID lists the right ones") {
  const Program program = device().build(kernels().source());
  const std::string right = kernels().kernel("axpy").name();
  CHECK_REFUSED(program.kernel("axpi"), not_found, {"axpi", right});
  CHECK_REFUSED(program.kernel(program.kernel_count()), not_found, {right});
}

TEST_CASE("programs: a kernel gives its parameters and limits") {
  for_each_language([](const Kernels& kernels) {
    const Kernel kernel = kernels.kernel("advance");
    CHECK(kernel.max_group_size() >= 1);
    CHECK(kernel.max_group_size() <= device().info().max_group_size);
    const std::vector<Parameter>& parameters = kernel.parameters();
    REQUIRE(parameters.size() == 3);
    const std::array names{"state", "add", "rounds"};
    for (std::size_t index = 0; index < 3; ++index) {
      const Parameter& parameter = parameters[index];
      if (!parameter.name.empty()) CHECK(parameter.name == names[index]);
      if (parameter.kind == ParameterKind::opaque) continue;
      CHECK(parameter.kind == (index == 0 ? ParameterKind::buffer : ParameterKind::value));
      if (parameter.type.known()) CHECK(parameter.type.name() == "uint");
    }
  });
}

TEST_CASE("programs: a kernel gives its compiled code") {
  for_each_language([](const Kernels& kernels) {
    const std::string code = kernels.kernel("axpy").code();
    if (code.empty()) return skip("the plugin gives no code");
    CHECK(code == kernels.kernel("axpy").code());
    CHECK(code != kernels.text());
  });
}

TEST_CASE("programs: pieces are joined in order, with their in-memory headers") {
  for_each_language([](const Kernels& kernels) {
    Source source = kernels.source("axpy", "#include \"bias.h\"\n#define BIAS (HALF + HALF)\n");
    source.header("bias.h", "#define HALF (4 * SCALE)\n").define("SCALE", 3);
    CHECK(kernels.bias_of(device().build(source)) == 24);
  });
}

TEST_CASE("programs: a build error names the user's piece and line") {
  for_each_language([](const Kernels& kernels) {
    Source source = kernels.source();
    source.add_string("\n\nint broken() { return not_declared_anywhere; }\n",
                      "faulty." + kernels.language());
    const auto says = [&](const std::string& place) {
      return refusal_fault([&] { static_cast<void>(device().build(source)); },
                           ErrorCode::build_failed,
                           {"faulty." + kernels.language() + place, "not_declared_anywhere"});
    };
    // NVRTC writes FILE(LINE).
    KILN_CHECK_NO_FAULT(says(kernels.language() == language::cuda ? "(3)" : ":3"));
    CHECK_FALSE(device().find_cached(source).has_value());
    CHECK(kernels.bias_of(device().build(kernels.source())) == 0);
  });
}

TEST_CASE("programs: a language that the device lacks is refused") {
  CHECK_REFUSED(device().build(Source::string("text", "poem.sonnet")), unsupported, {"sonnet"});
}

}  // namespace kiln::conformance
