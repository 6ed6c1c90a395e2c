// Compares random kernels on every device with PoCL. KILN_TEST_THOROUGH=1 tries many more, and
// KILN_TEST_SEEDS=FIRST-LAST chooses them. A kernel that fails is saved as random-SEED.cl.
#include "compiler.hpp"
#include "generator.hpp"
#include "test_support.hpp"

#include <algorithm>
#include <cstdlib>
#include <future>
#include <numeric>
#include <random>
#include <thread>

namespace kiln::test::random_kernels {
namespace {

constexpr std::size_t work_items = 3 * group_size;

std::vector<std::uint64_t> seeds() {
  std::uint64_t first = 1;
  std::uint64_t last = thorough() ? 500 : 8;
  if (const char* chosen = std::getenv("KILN_TEST_SEEDS")) {
    const std::string range = chosen;
    first = std::stoull(range);
    last = std::stoull(range.substr(range.find('-') + 1));
  }
  REQUIRE(first <= last);
  std::vector<std::uint64_t> all(last - first + 1);
  std::iota(all.begin(), all.end(), first);
  return all;
}

std::optional<Device> open_pocl() {
  for (const DeviceInfo& info : list_devices().devices) {
    if (info.backend == "opencl" && info.type == DeviceType::cpu) return open_device(info.selector);
  }
  return std::nullopt;
}

std::vector<std::uint64_t> run_kernel(const Device& device, const std::string& source,
                                      std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<std::uint64_t> words((work_items + 1) * words_per_item);
  // Small numbers too, so that comparisons go both ways and quotients are not all zero.
  for (std::uint64_t& word : words) {
    const unsigned shift = random() % 3 == 0 ? random() % 64 : 0;
    word = random() >> shift;
  }
  const auto extra = device.upload(std::span(words).last(words_per_item));
  const auto memory = device.upload(std::span(words).first(work_items * words_per_item));
  const Program program = device.build(Source::string(source).option("-w").option("-cl-std=CL1.2"));
  device.queue().launch(program.kernel("test"), Range(work_items).group(group_size), memory, extra);
  return memory.read();
}

/// One kernel, which starts to build and run on every device at once.
class Trial {
 public:
  Trial(std::uint64_t seed, const Device& pocl)
      : seed_(seed), source_(generate(seed)), expected_(start(pocl)) {
    for (const Device& device : devices()) {
      if (device != pocl) results_[device.info().selector] = start(device);
    }
  }

  void check() {
    CAPTURE(seed_);
    const std::vector<std::uint64_t> expected = expected_.get();
    for_each_device([&](const Device& device) {
      const auto result = results_.find(device.info().selector);
      if (result == results_.end()) return;
      const std::vector<std::uint64_t> got = result->second.get();
      const std::size_t same = std::ranges::mismatch(got, expected).in1 - got.begin();
      const std::string file = "random-" + std::to_string(seed_) + ".cl";
      if (same != got.size()) write_file(std::filesystem::absolute(file), source_);
      CHECK_MESSAGE(same == got.size(), "word ", same % words_per_item, " of work-item ",
                    same / words_per_item, " differs; see ", file);
    });
  }

 private:
  using Result = std::future<std::vector<std::uint64_t>>;

  [[nodiscard]] Result start(const Device& device) const {
    return std::async(std::launch::async, run_kernel, device, source_, seed_);
  }

  std::uint64_t seed_;
  std::string source_;
  Result expected_;
  std::map<std::string, Result> results_;
};

}  // namespace

TEST_CASE("a seed always gives the same kernel, and another seed another") {
  CHECK(generate(7) == generate(7));
  CHECK(generate(7) != generate(8));
}

TEST_CASE("random kernels give PoCL's results on every device") {
  const std::optional<Device> pocl = open_pocl();
  if (!pocl) return skip("there is no PoCL to compare with");
  const std::vector<std::uint64_t> all = seeds();
  const std::size_t at_once = std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U);
  for (std::size_t first = 0; first < all.size(); first += at_once) {
    std::vector<Trial> trials;
    for (std::size_t i = first; i < std::min(first + at_once, all.size()); ++i) {
      trials.emplace_back(all[i], *pocl);
    }
    for (Trial& trial : trials) trial.check();
  }
}

TEST_CASE("ptxas assembles the PTX of random kernels") {
  const TempFolder folder;
  const std::string ptxas = KILN_PTXAS;
  if (!std::filesystem::exists(ptxas)) return skip("there is no CUDA toolkit");
  for (const std::uint64_t seed : seeds()) {
    CAPTURE(seed);
    const Outcome ptx =
        run_compiler(generate(seed), {"--output=ptx", "--feature=sm=90", "--option=-w"});
    REQUIRE_MESSAGE(ptx.status == 0, ptx.err);
    write_file(folder / "test.ptx", ptx.out);
    const Outcome cubin = run({ptxas, "-arch=sm_90", "-O1", "test.ptx"}, {}, folder.path());
    CHECK_MESSAGE(cubin.status == 0, cubin.err);
  }
}

}  // namespace kiln::test::random_kernels
