#include "reading.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include <fstream>
#include <future>

#include "matrices.hpp"

namespace kiln::bench::sparse {
namespace {

std::string print_entries(std::uint64_t begin, std::uint64_t end, std::uint64_t order,
                          bool shuffled) {
  std::string text;
  for (std::uint64_t entry = begin; entry < end; ++entry) {
    const auto random_index = [&](std::uint64_t key) { return std::uint64_t(noise(key) * order); };
    const std::uint64_t column = shuffled ? random_index(3 * entry + 1) : entry / 10;
    text +=
        fmt::format("{} {} {}\n", random_index(3 * entry + 2) + 1, column + 1, noise(3 * entry));
  }
  return text;
}

/// A temporary file of ten entries a row on average, with values of full precision.
class MatrixFile {
 public:
  MatrixFile(std::uint64_t entries, bool shuffled)
      : path_(std::filesystem::temp_directory_path() /
              fmt::format("kiln-bench-{}-{}.mtx", ::getpid(), entries)) {
    const std::uint64_t order = entries / 10;
    constexpr std::uint64_t parts = 8;  // Printing is slower than reading, so threads share it.
    std::vector<std::future<std::string>> texts;
    texts.reserve(parts);
    for (std::uint64_t part = 0; part < parts; ++part) {
      texts.push_back(std::async(std::launch::async, print_entries, entries * part / parts,
                                 entries * (part + 1) / parts, order, shuffled));
    }
    std::ofstream out(path_);
    out << fmt::format("%%MatrixMarket matrix coordinate real general\n{0} {0} {1}\n", order,
                       entries);
    for (std::future<std::string>& text : texts) out << text.get();
    for (std::uint64_t entry = 0; entry < entries; ++entry) sum_ += noise(3 * entry);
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
  ::malloc_trim(0);  // Or else a small file's memory would be at hand, and a large one's not.
  return seconds([&] { (void)file.read(); });
}

void measure_files(Run& run, const std::string& name, const MatrixFile& large,
                   const MatrixFile& small) {
  if (const std::optional<double> peak = relative_peak_memory(large)) {
    run.add({name + ", peak memory", "x CSR", *peak, 4, "the limit", Better::lower});
  } else {
    Run::skip("this system does not tell a process its peak memory");
  }
  const double time = median({reading_time(large), reading_time(large)});
  const double small_time = median({reading_time(small), reading_time(small), reading_time(small)});
  run.add({name, "MB/s", large.megabytes() / time, 150, "the target", Better::higher});
  run.add(
      {name + ", 10 x the entries", "x time", time / small_time, 10, "linear time", Better::lower});
}

}  // namespace

void measure_reading(Run& run) {
  const std::uint64_t entries = run.quick ? 100'000 : 10'000'000;
  for (const bool shuffled : {false, true}) {
    const std::string name = shuffled ? "read shuffled" : "read by-columns";
    if (!run.wants(name)) continue;
    measure_files(run, name, MatrixFile(entries, shuffled), MatrixFile(entries / 10, shuffled));
  }
}

}  // namespace kiln::bench::sparse
