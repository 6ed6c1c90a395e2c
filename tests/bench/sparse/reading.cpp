#include "reading.hpp"

#include <fmt/format.h>
#include <fmt/os.h>
#include <malloc.h>
#include <unistd.h>

#include <fstream>

#include "matrices.hpp"

namespace kiln::bench::sparse {
namespace {

/// A temporary file of ten entries a row on average, with values of full precision.
class MatrixFile {
 public:
  MatrixFile(std::uint64_t entries, bool shuffled)
      : path_(std::filesystem::temp_directory_path() /
              fmt::format("kiln-bench-{}-{}.mtx", ::getpid(), entries)) {
    const std::uint64_t order = entries / 10;
    auto out = fmt::output_file(path_.string());
    out.print("%%MatrixMarket matrix coordinate real general\n{0} {0} {1}\n", order, entries);
    for (std::uint64_t entry = 0; entry < entries; ++entry) {
      const auto random = [&](std::uint64_t part) { return noise(3 * entry + part); };
      const std::uint64_t column = shuffled ? std::uint64_t(random(0) * order) : entry / 10;
      out.print("{} {} {}\n", std::uint64_t(random(1) * order) + 1, column + 1, random(2));
      sum_ += random(2);
    }
  }
  MatrixFile(const MatrixFile&) = delete;
  MatrixFile& operator=(const MatrixFile&) = delete;
  ~MatrixFile() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }

  [[nodiscard]] double megabytes() const { return 1e-6 * std::filesystem::file_size(path_); }
  [[nodiscard]] Tensor read() const {
    return {read_tensor(path_).coordinates, Format::parse("csr")};
  }

  void check(const Tensor& matrix) const {
    double sum = 0;
    for (std::size_t at = 0; at < matrix.values().size(); ++at) sum += matrix.values()[at].real();
    require(std::abs(sum - sum_) < 1e-9 * sum_, "the sum of the values read");
  }

 private:
  std::filesystem::path path_;
  double sum_ = 0;
};

/// A line of /proc/self/status, in bytes.
double memory_figure(std::string_view label) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(label)) return 1024 * std::stod(line.substr(label.size()));
  }
  return 0;
}

/// The peak memory of reading, as a multiple of the finished matrix.
std::optional<double> relative_peak_memory(const MatrixFile& file) {
  ::malloc_trim(0);
  const bool peak_was_reset = bool(std::ofstream("/proc/self/clear_refs") << "5" << std::flush);
  const double before = memory_figure("VmRSS:");
  const Tensor matrix = file.read();
  file.check(matrix);
  const double peak = memory_figure("VmHWM:");
  if (!peak_was_reset || peak == 0) return std::nullopt;
  return (peak - before) / matrix.bytes();
}

double reading_time(const MatrixFile& file) {
  std::vector<double> times(3);
  for (double& time : times) {
    ::malloc_trim(0);  // Or else a small file's memory would be at hand, and a large one's not.
    time = seconds([&] { (void)file.read(); });
  }
  return median(times);
}

}  // namespace

void measure_reading(Run& run) {
  const std::uint64_t entries = run.quick ? 100'000 : 10'000'000;
  for (const bool shuffled : {false, true}) {
    const std::string name = shuffled ? "read shuffled" : "read by-columns";
    if (!run.wants(name)) continue;
    const MatrixFile large(entries, shuffled);
    const MatrixFile small(entries / 10, shuffled);
    if (const std::optional<double> peak = relative_peak_memory(large)) {
      run.add({name + ", peak memory", "x CSR", *peak, 4, "the limit", Better::lower});
    } else {
      Run::skip("this system does not tell a process its peak memory");
    }
    const double time = reading_time(large);
    run.add({name, "MB/s", large.megabytes() / time, 150, "the target", Better::higher});
    run.add({name + ", 10 x the entries", "x time", time / reading_time(small), 10, "linear time",
             Better::lower});
  }
}

}  // namespace kiln::bench::sparse
