#include "bench.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

#include "report.hpp"

namespace kiln::bench {

std::map<std::string, void (*)(Run&)>& benchmarks() {
  static std::map<std::string, void (*)(Run&)> registered;
  return registered;
}

Registration::Registration(const char* name, void (*benchmark)(Run&)) {
  benchmarks().emplace(name, benchmark);
}

double speedup(const Result& result) {
  if (result.kiln == result.baseline) return 1;  // Both may be zero.
  return result.better == Better::higher ? result.kiln / result.baseline
                                         : result.baseline / result.kiln;
}

std::string to_line(const Result& result) {
  return fmt::format("{:<44} {:>10.5g} {:>10.5g} {:<8} {:>7.3f}x  {}\n", result.name, result.kiln,
                     result.baseline, result.unit, speedup(result), result.baseline_name);
}

void Run::add(Result result) {
  fmt::print(stderr, "{}", to_line(result));
  results_.push_back(std::move(result));
}

Result Run::compare(Result row, const Sample& kiln, const Sample& baseline, int rounds) {
  kiln();
  baseline();
  std::vector<double> ours;
  std::vector<double> theirs;
  for (int round = 0; round < (quick ? 1 : rounds); ++round) {
    // Each side goes first in half of the rounds.
    if (round % 2 == 0) ours.push_back(kiln());
    theirs.push_back(baseline());
    if (round % 2 != 0) ours.push_back(kiln());
  }
  row.kiln = median(ours);
  row.baseline = median(theirs);
  add(row);
  return row;
}

void Run::skip(const std::string& reason) { fmt::print(stderr, "skipped: {}\n", reason); }

void require(bool right, const std::string& what) {
  if (!right) throw std::runtime_error("wrong result: " + what);
}

Device cuda_twin(const DeviceInfo& info) {
  if (info.backend == "cuda") return open_device(info.selector);
  for (const DeviceInfo& other : list_devices().devices) {
    const bool same = info.uuid.empty() ? other.name == info.name : other.uuid == info.uuid;
    if (other.backend == "cuda" && same) return open_device(other.selector);
  }
  throw Error(ErrorCode::unavailable, "it is not a CUDA device");
}

std::filesystem::path build_path(const std::filesystem::path& relative) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / relative;
}

int run_program(std::vector<std::string> words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  int status = -1;
  if (::posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ) == 0) {
    ::waitpid(child, &status, 0);
  }
  ::posix_spawn_file_actions_destroy(&actions);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values.at(values.size() / 2) + values.at((values.size() - 1) / 2)) / 2;
}

}  // namespace kiln::bench
