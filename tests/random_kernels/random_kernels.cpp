// Compares random kernels on every device with the same source built for the host.
// KILN_TEST_SEEDS chooses them, as in `7,100-199`. A kernel that fails is saved as random-SEED.cl,
// and with KILN_TEST_THOROUGH=1 is first cut down to the part that fails.
#include "compiler.hpp"
#include "planting.hpp"
#include "trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

namespace kiln::test::random_kernels {
namespace {

constexpr std::size_t kernels_per_program = 50;
constexpr const char* usual_seeds =
    "1-50,1000001-1000003,2000001-2000006,4000001-4000002,4000132,7000001-7000002";
/// Each meets a fault of NVIDIA 580, or of LLVM's PTX writer.
constexpr const char* hard_for_gpus =
    ",1750,10774,19659,2000318,2000328,2000410,4000041,4000280,4000418,7000276,7000428,7000439,"
    "7000500";
/// Checked kernels take longer to build. A seed's remainder chooses the fault to plant.
constexpr const char* checked_seeds = "2,7,1000009,4000018";

std::vector<std::vector<Recipe>> programs(const char* otherwise = usual_seeds) {
  const char* chosen = std::getenv("KILN_TEST_SEEDS");
  std::istringstream ranges(chosen != nullptr ? chosen : otherwise);
  std::vector<std::vector<Recipe>> all;
  for (std::string range; std::getline(ranges, range, ',');) {
    const std::uint64_t first = std::stoull(range);
    const std::uint64_t last = std::stoull(range.substr(range.find('-') + 1));
    REQUIRE(first <= last);
    for (std::uint64_t seed = first; seed <= last; ++seed) {
      const Recipe recipe{seed, {}};
      if (all.empty() || all.back().size() == kernels_per_program ||
          all.back().front().features() != recipe.features()) {
        all.emplace_back();
      }
      all.back().push_back(recipe);
    }
  }
  return all;
}

std::vector<std::string> faults_of(const Trial& trial, const std::vector<Recipe>& recipes,
                                   const Device& device) {
  try {
    return trial.differences(device);
  } catch (const Error& error) {
    FAIL_CHECK("the program from seed ", recipes.front().seed,
               " failed: ", std::string(error.what()));
    if (error.code() == ErrorCode::device_lost) throw;
  }
  std::vector<std::string> faults;
  faults.reserve(recipes.size());
  for (const Recipe& recipe : recipes) faults.push_back(fault_of(recipe, device));
  return faults;
}

std::string save(const Recipe& recipe, const Device& device) {
  const Recipe shown = thorough() ? shrink(recipe, device) : recipe;
  const std::string file = fmt::format("random-{}.cl", recipe.seed);
  write_file(std::filesystem::absolute(file), generate({&shown, 1}));
  return file;
}

}  // namespace

TEST_CASE("a recipe always gives the same kernel, and omissions change only their own part") {
  const auto text = [](const Recipe& recipe) { return generate({&recipe, 1}); };
  const std::string whole = text({7, {}});
  CHECK(whole == text({7, {}}));
  const std::string cut = text({7, {0}});
  CHECK(cut.size() < whole.size());
  CHECK(cut.ends_with(whole.substr(whole.find("void second7"))));
}

TEST_CASE("a seed keeps its kernel, so that a fault can be named by it") {
  const Recipe recipe{1750, {}};
  const std::string text = generate({&recipe, 1});
  std::uint32_t digest = 0;
  for (const char letter : text.substr(text.find("typedef struct { char a; "))) {
    digest = digest * 31 + letter;
  }
  CHECK(digest == 2723884014);
}

TEST_CASE("random kernels give the host's results on every device") {
  const bool has_gpu = std::ranges::any_of(devices(), &DeviceInfo::is_gpu, &Device::info);
  const std::string seeds = usual_seeds + std::string(has_gpu ? hard_for_gpus : "");
  for (const std::vector<Recipe>& recipes : programs(seeds.c_str())) {
    const Trial trial(recipes);
    for_each_device([&](const Device& device) {
      const std::string obstacle = why_not(recipes.front().features(), device);
      if (!obstacle.empty()) return skip(obstacle);
      const std::vector<std::string> faults = faults_of(trial, recipes, device);
      for (std::size_t i = 0; i < faults.size(); ++i) {
        const std::string file = faults[i].empty() ? "" : save(recipes[i], device);
        CHECK_MESSAGE(faults[i].empty(), "wrong: ", file, " on ", device.info().selector, ": ",
                      faults[i]);
      }
      fmt::print("right: {} on {}\n", std::ranges::count(faults, ""), device.info().selector);
    });
  }
}

TEST_CASE("checks find nothing in random kernels, and the one fault that is planted in each") {
  for (const std::vector<Recipe>& recipes : programs(checked_seeds)) {
    const Trial trial(recipes);
    std::string source = generate(recipes);
    const std::vector<PlantedFault> planted = plant_faults(source, recipes);
    for_each_device([&](const Device& device) {
      if (device.info().backend == "opencl")
        return skip("an OpenCL driver's kernels have no checks");
      const std::string obstacle = why_not(recipes.front().features(), device);
      if (!obstacle.empty()) return skip(obstacle);
      const std::vector<std::string> differences = trial.differences(device, Checks::all);
      const std::vector<std::string> reports = trial.reports(device, source);
      for (std::size_t i = 0; i < recipes.size(); ++i) {
        CAPTURE(recipes[i].seed);
        CHECK(differences[i] == "");
        CHECK_CONTAINS(reports[i], planted[i].report);
        // A race or a barrier may be reported from the other of its two lines.
        std::istringstream lines(reports[i]);
        for (std::string line; std::getline(lines, line);) {
          if (!line.starts_with("random.cl:")) continue;
          CHECK_CONTAINS(line, fmt::format("random.cl:{}:", planted[i].line));
        }
        CHECK(reports[i].starts_with("random.cl:"));
      }
    });
  }
}

TEST_CASE("a cast of a constant vector, which the optimiser leaves in this kernel, is translated") {
  const Recipe recipe{6072, {}};
  const Outcome glsl =
      run_compiler(generate({&recipe, 1}), {"--output=glsl", "--feature=fp64", "--option=-w"});
  CHECK_MESSAGE(glsl.status == 0, glsl.err);
}

TEST_CASE("casts of one generic pointer to two spaces, which this kernel has, stay two") {
  const Recipe recipe{4000041, {}};
  const Outcome ptx = run_compiler(generate({&recipe, 1}),
                                   {"--output=ptx", "--option=-w", "--option=-cl-std=CL3.0"});
  REQUIRE_MESSAGE(ptx.status == 0, ptx.err);
  CHECK(occurrences(ptx.out, "isspacep.global") == 3);
  CHECK(occurrences(ptx.out, "cvta.to.global") == 3);
}

TEST_CASE("ptxas assembles the PTX of random kernels, with and without checks") {
  const TempFolder folder;
  const std::string ptxas = KILN_PTXAS;
  if (!std::filesystem::exists(ptxas)) return skip("there is no CUDA toolkit");
  const auto assemble = [&](const std::string& source, const Recipe& first,
                            std::vector<std::string> arguments) {
    CAPTURE(first.seed);
    arguments.insert(arguments.end(), {"--output=ptx", "--feature=sm=90", "--option=-w",
                                       "--option=" + standard_for(first.features())});
    const Outcome ptx = run_compiler(source, arguments);
    REQUIRE_MESSAGE(ptx.status == 0, ptx.err);
    write_file(folder / "test.ptx", ptx.out);
    const Outcome cubin = run({ptxas, "-arch=sm_90", "-O1", "test.ptx"}, {}, folder.path());
    CHECK_MESSAGE(cubin.status == 0, cubin.err);
  };
  for (const std::vector<Recipe>& recipes : programs())
    assemble(generate(recipes), recipes.front(), {});
  for (const std::vector<Recipe>& recipes : programs("2,1000009")) {
    std::string source = generate(recipes);
    plant_faults(source, recipes);
    assemble(source, recipes.front(), {"--check=all"});
  }
}

}  // namespace kiln::test::random_kernels
