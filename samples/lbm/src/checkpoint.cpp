// The format, version 1:
//
//   kiln-lbm checkpoint 1\n
//   step <time>\n
//   <name> <value>\n         one line for each property of the setup, as `properties` lists them
//   \n
//   <populations>            as `Solver::export_populations` gives them, little-endian
//   <checksum>               the CRC-32 of all that precedes it, 4 bytes, little-endian

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include <bit>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>
#include <kiln/error.hpp>
#include <kiln/lbm/checkpoint.hpp>

#include "geometry.hpp"
#include "root_file.hpp"

namespace kiln::lbm {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view signature = "kiln-lbm checkpoint ";
constexpr std::string_view version = "1";

struct Checksum {
  void add(std::string_view bytes) {
    if (bytes.empty()) return;  // zlib starts afresh when given a null pointer.
    value = crc32_z(value, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  }
  template <class T>
  void add_all(const std::vector<T>& values) {
    add(as_text(std::as_bytes(std::span(values))));
  }

  std::uint32_t value = 0;
};

/// Stands for the sides, in floats so that a compiler's rounding does not change it.
std::uint32_t sides_checksum(const Setup& setup) {
  const Slab whole(setup, 0, 1);
  const ListedCells boundary = find_boundary(setup, whole);
  Checksum sum;
  sum.add_all(std::vector{whole.closed});
  sum.add_all(boundary.cells);
  sum.add_all(std::vector<float>(boundary.data.begin(), boundary.data.end()));
  return sum.value;
}

std::uint32_t obstacles_checksum(const Setup& setup) {
  Checksum sum;
  for (std::int64_t index = 0; setup.solid && index < cell_count(setup.size); ++index) {
    if (setup.solid(point_at(index, setup.size))) sum.add_all(std::vector{index});
  }
  return sum.value;
}

std::vector<std::string> properties(const Setup& setup) {
  return {fmt::format("lattice {}", name(setup.lattice)),
          fmt::format("precision {}", name(setup.precision)),
          fmt::format("size {}", format_size(setup)),
          fmt::format("viscosity {:.12g}", setup.viscosity),
          setup.collision == Collision::bgk ? "collision bgk"
                                            : fmt::format("collision trt {:.12g}", setup.magic),
          fmt::format("force {:.12g}", fmt::join(setup.force, " ")),
          fmt::format("sides {:08x}", sides_checksum(setup)),
          fmt::format("obstacles {:08x}", obstacles_checksum(setup))};
}

/// A checkpoint that has been checked from end to end, and is ready to give its populations.
class CheckpointReader {
 public:
  CheckpointReader(const std::filesystem::path& file, const Setup& setup)
      : file_(file), in_(file, std::ios::binary) {
    if (!in_) refuse(ErrorCode::io, std::strerror(errno));
    check_signature();
    check_checksum();
    read_time();
    compare(properties(setup));
    const std::int64_t expected = cell_count(setup.size) * direction_count(setup.lattice) *
                                  std::int64_t(population_bytes(setup.precision));
    if (!read_line().empty() || checksum_at_ - in_.tellg() != expected) damaged();
  }

  [[nodiscard]] std::uint64_t time() const { return time_; }

  void read(std::span<std::byte> bytes) {
    if (!in_.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) damaged();
  }

 private:
  [[noreturn]] void refuse(ErrorCode code, const std::string& reason) const {
    throw Error(code, fmt::format("cannot resume from '{}': {}", file_.string(), reason));
  }
  [[noreturn]] void damaged() const {
    refuse(ErrorCode::bad_format, "the file is damaged or cut short");
  }

  std::string read_line() {
    std::array<char, 256> line{};
    in_.getline(line.data(), line.size());
    return line.data();
  }

  void check_signature() {
    const std::string line = read_line();
    if (!line.starts_with(signature)) refuse(ErrorCode::bad_format, "it is no kiln-lbm checkpoint");
    const std::string found = line.substr(signature.size());
    if (found.empty() || found.find_first_not_of("0123456789") != std::string::npos) damaged();
    if (found != version) {
      refuse(ErrorCode::bad_format,
             fmt::format("it has format {}, and this kiln-lbm reads format {}; use a newer one",
                         found, version));
    }
  }

  void check_checksum() {
    const std::streampos resume_at = in_.tellg();
    std::uint32_t stored = 0;
    checksum_at_ = in_.seekg(-std::streamoff(sizeof stored), std::ios::end).tellg();
    read(std::as_writable_bytes(std::span(&stored, 1)));
    in_.seekg(0);
    Checksum sum;
    std::vector<std::byte> block;
    for (std::streamoff left = checksum_at_; left > 0; left -= std::ssize(block)) {
      block.resize(std::min<std::streamoff>(left, 1 << 20));
      read(block);
      sum.add_all(block);
    }
    if (sum.value != stored) damaged();
    in_.seekg(resume_at);
  }

  void read_time() {
    constexpr std::string_view label = "step ";
    const std::string line = read_line();
    if (!line.starts_with(label)) damaged();
    const char* const end = line.data() + line.size();
    const auto [rest, error] = std::from_chars(line.data() + label.size(), end, time_);
    if (error != std::errc() || rest != end) damaged();
  }

  void compare(const std::vector<std::string>& wanted) {
    std::string differences;
    for (const std::string& property : wanted) {
      const std::string found = read_line();
      if (found != property) differences += fmt::format("\n  it has {}, not {}", found, property);
    }
    if (differences.empty()) return;
    refuse(ErrorCode::invalid_argument,
           "it is of another setup; give the options of the run that wrote it" + differences);
  }

  std::filesystem::path file_;
  std::ifstream in_;
  std::streampos checksum_at_;
  std::uint64_t time_ = 0;
};

}  // namespace

void save_checkpoint(const Solver& solver, const std::filesystem::path& file) {
  write_on_root(solver.ranks(), file, [&](const support::ByteSink& sink) {
    Checksum sum;
    const auto write = [&](std::string_view bytes) {
      sum.add(bytes);
      sink(bytes);
    };
    if (solver.ranks().is_root()) {
      write(fmt::format("{}{}\nstep {}\n{}\n\n", signature, version, solver.time(),
                        fmt::join(properties(solver.setup()), "\n")));
    }
    solver.export_populations([&](std::span<std::byte> bytes) { write(as_text(bytes)); });
    sink(as_text(std::as_bytes(std::span(&sum.value, 1))));
  });
}

void load_checkpoint(Solver& solver, const std::filesystem::path& file) {
  std::optional<CheckpointReader> reader;
  if (solver.ranks().is_root()) reader.emplace(file, solver.setup());
  solver.import_populations(solver.ranks().from_root(reader ? reader->time() : 0),
                            [&](std::span<std::byte> bytes) { reader->read(bytes); });
}

}  // namespace kiln::lbm
