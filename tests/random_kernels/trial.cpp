#include "trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <map>
#include <random>
#include <thread>

namespace kiln::test::random_kernels {
namespace {

// As in tests/data/random_kernels.
constexpr std::size_t group_size = 16;
constexpr std::size_t work_items = 3 * group_size;
constexpr std::size_t words_per_item = 48;
constexpr std::size_t memory_words = work_items * words_per_item;
constexpr std::size_t words_per_kernel = memory_words + words_per_item;  // `extra` follows.

std::vector<std::uint64_t> input_for(std::span<const Recipe> recipes) {
  std::vector<std::uint64_t> words;
  for (const Recipe& recipe : recipes) {
    std::mt19937_64 random(recipe.seed);
    // Small numbers too, so that comparisons go both ways and quotients are not all zero.
    for (std::size_t i = 0; i < words_per_kernel; ++i) {
      const unsigned shift = random() % 3 == 0 ? random() % 64 : 0;
      words.push_back(random() >> shift);
    }
  }
  return words;
}

std::vector<std::uint64_t> run_on_host(const std::string& source, std::span<const Recipe> recipes,
                                       std::vector<std::uint64_t> words) {
  std::string names;
  for (const Recipe& recipe : recipes) names += (names.empty() ? "" : ", ") + recipe.name();
  const TempFolder folder;
  const std::size_t bytes = std::span(words).size_bytes();
  write_file(folder / "input", {reinterpret_cast<const char*>(words.data()), bytes});
  write_file(folder / "kernels.cpp",
             source + "int main() { return run_kernels(" + names + "); }\n");
  const Outcome built = run({"g++", "-std=c++20", "-w", "-Wno-narrowing", "-Wno-psabi",
                             "-fsigned-char", "-ffp-contract=off", "-include",
                             data_path("random_kernels/host.hpp"), "kernels.cpp", "-o", "kernels"},
                            {}, folder.path());
  REQUIRE_MESSAGE(built.status == 0, built.err);
  const Outcome ran = run({folder / "kernels"}, {}, folder.path());
  REQUIRE_MESSAGE((ran.status == 0 && ran.out.size() == bytes), "the host failed on ", names);
  std::memcpy(words.data(), ran.out.data(), bytes);
  return words;
}

}  // namespace

Trial::Trial(std::vector<Recipe> recipes)
    : recipes_(std::move(recipes)),
      source_(generate(recipes_)),
      input_(input_for(recipes_)),
      expected_(run_on_host(source_, recipes_, input_)) {}

Program Trial::build(const Device& device, const std::string& source, Checks checks) const {
  return device.build(Source::string(source, "random.cl")
                          .option("-w")
                          .option(standard_for(recipes_.front().features()))
                          .check(checks));
}

std::vector<std::uint64_t> Trial::launch(const Program& program, std::size_t index) const {
  const Device device = program.device();
  const auto words = std::span(input_).subspan(index * words_per_kernel, words_per_kernel);
  const auto memory = device.upload(words.first(memory_words));
  device.queue().launch(program.kernel(recipes_[index].name()), Range(work_items).group(group_size),
                        memory, device.upload(words.subspan(memory_words)));
  return memory.read();
}

std::vector<std::string> Trial::reports(const Device& device, const std::string& source) const {
  const Program program = build(device, source, Checks::all);
  std::vector<std::string> found(recipes_.size());
  for (std::size_t i = 0; i < recipes_.size(); ++i) {
    try {
      std::ignore = launch(program, i);
    } catch (const Error& error) {
      found[i] = error.what();
    }
  }
  return found;
}

std::vector<std::string> Trial::differences(const Device& device, Checks checks) const {
  const Program program = build(device, source_, checks);
  std::vector<std::string> found(recipes_.size());
  for (std::size_t i = 0; i < recipes_.size(); ++i) {
    std::vector<std::uint64_t> got;
    try {
      got = launch(program, i);
    } catch (const Error& error) {
      throw Error(error.code(), "in " + recipes_[i].name() + ": " + error.what());
    }
    const auto [wrong, right] =
        std::ranges::mismatch(got, std::span(expected_).subspan(i * words_per_kernel));
    if (wrong == got.end()) continue;
    const std::size_t at = wrong - got.begin();
    found[i] = fmt::format("word {} of work-item {} is {:#x}, not {:#x}", at % words_per_item,
                           at / words_per_item, *wrong, *right);
  }
  return found;
}

std::string why_not(unsigned features, const Device& device) {
  if (!device.info().fp64) return "the device has no doubles";
  if (device.info().backend == "opencl" && device.info().driver.starts_with("NVIDIA")) {
    return "NVIDIA's OpenCL has no variadic macros, nor tables of three-lane vectors";
  }
  const auto lacks = [&](Feature feature, std::string_view macro) {
    if ((features & feature) == 0) return false;
    const std::string probe = fmt::format(
        "kernel void always() {{}}\n#ifdef {}\nkernel void present() {{}}\n#endif\n", macro);
    return device.build(Source::string(probe).option(standard_for(features))).kernel_count() == 1;
  };
  if (lacks(with_half, "cl_khr_fp16")) return "the device has no half arithmetic";
  if (lacks(with_generic, "__opencl_c_generic_address_space")) {
    return "the device has no generic address space";
  }
  return "";
}

std::string fault_of(const Recipe& recipe, const Device& device) {
  try {
    return Trial({recipe}).differences(device).front();
  } catch (const Error& error) {
    return error.what();
  }
}

Recipe shrink(Recipe recipe, const Device& device) {
  const auto size_of = [](const Recipe& one) { return generate({&one, 1}).size(); };
  const auto fails = [&](const Recipe& one) { return !fault_of(one, device).empty(); };
  const std::size_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  for (unsigned part = 0, parts = recipe.parts(); part < parts;) {
    std::map<unsigned, std::future<bool>> trials;
    for (; part < parts && trials.size() < cores; ++part) {
      Recipe smaller = recipe;
      smaller.omitted.insert(part);
      if (size_of(smaller) < size_of(recipe)) {
        trials[part] = std::async(std::launch::async, fails, smaller);
      }
    }
    std::vector<unsigned> needless;
    for (auto& [tried, still_fails] : trials) {
      if (still_fails.get()) needless.push_back(tried);
    }
    if (needless.empty()) continue;
    Recipe without_all = recipe;
    without_all.omitted.insert(needless.begin(), needless.end());
    if (needless.size() == 1 || fails(without_all)) {
      recipe = without_all;
    } else {
      recipe.omitted.insert(needless.front());
      part = needless.front() + 1;
    }
  }
  return recipe;
}

}  // namespace kiln::test::random_kernels
