#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <kiln/error.hpp>
#include <kiln/lbm/output.hpp>
#include <kiln/support/file_formats.hpp>
#include <kiln/support/files.hpp>
#include <kiln/support/json.hpp>

namespace kiln::lbm {

VtkSeries::VtkSeries(const std::filesystem::path& vtk) : stem_(vtk) {
  if (support::has_extension(vtk, ".vtk")) stem_.resize(stem_.size() - 4);
  if (support::Json(frame(0).filename().string()).dump().find("\uFFFD") != std::string::npos) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("a series cannot list '{}', whose name is not UTF-8", vtk.string()));
  }
}

std::filesystem::path VtkSeries::index() const { return stem_ + ".vtk.series"; }

std::filesystem::path VtkSeries::frame(std::uint64_t time) const {
  return fmt::format("{}_{:06}.vtk", stem_, time);
}

void VtkSeries::resume() {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(index(), absent)) return;
  const std::string text = support::read_file(index());
  constexpr std::string_view key = "\"time\"";  // In a name, the quotes would be escaped.
  for (auto at = text.find(key); at != std::string::npos; at = text.find(key, at + 1)) {
    const std::size_t digits = std::min(text.find_first_of("0123456789", at), text.size());
    std::uint64_t time = 0;
    std::from_chars(&text[digits], text.data() + text.size(), time);
    if (std::filesystem::exists(frame(time), absent)) times_.insert(time);
  }
}

void VtkSeries::add(const Solver& solver) {
  times_.erase(times_.lower_bound(solver.time()), times_.end());
  write_vtk(solver, frame(solver.time()));
  times_.insert(solver.time());
  if (!solver.ranks().is_root()) return;
  using support::Json;
  Json files = Json::array();
  for (const std::uint64_t time : times_) {
    files.push(Json::object({{"name", frame(time).filename().string()}, {"time", time}}));
  }
  const Json list = Json::object({{"file-series-version", "1.0"}, {"files", files}});
  support::write_file(index(), list.dump() + '\n');
}

}  // namespace kiln::lbm
