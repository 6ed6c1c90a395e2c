#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <kiln/backend/wire.hpp>
#include <kiln/cache.hpp>
#include <kiln/conformance.hpp>

#include "child.hpp"
#include "rule_runner.hpp"
#include "subject.hpp"

namespace kiln::conformance {
namespace {

namespace fs = std::filesystem;

// After so many, a device's other rules would only take the time limit each.
constexpr int most_hangs = 3;

/// In a child: the selectors to test.
std::vector<std::string> find_selectors(const Options& options) {
  const std::string backend = options.plugin.empty() ? "" : load_plugin(options.plugin);
  if (!options.devices.empty()) return options.devices;
  const DeviceList list = list_devices();
  std::vector<std::string> selectors;
  for (const DeviceInfo& info : list.devices) {
    if (backend.empty() || info.backend == backend) selectors.push_back(info.selector);
  }
  std::string reasons;
  for (const auto& [name, reason] : list.unavailable) {
    if (backend.empty() || name == backend) reasons += fmt::format("\n  {}: {}", name, reason);
  }
  if (selectors.empty())
    throw Error(ErrorCode::unavailable, "there is no device to test" + reasons);
  if (!reasons.empty()) fmt::print(stderr, "These backends are not tested:{}\n", reasons);
  return selectors;
}

class SuiteRun {
 public:
  explicit SuiteRun(const Options& options) : options_(options), names_(rule_names()) {
    for (std::size_t index = 0; index < names_.size(); ++index) {
      if (names_[index].find(options.only) != std::string::npos) chosen_.push_back(index);
    }
    if (chosen_.empty()) {
      throw Error(ErrorCode::not_found, fmt::format("no rule's name holds '{}'", options.only));
    }
    std::error_code ignored;
    if (!options.kernels.empty() && !fs::is_directory(options.kernels, ignored)) {
      throw Error(ErrorCode::not_found,
                  fmt::format("there is no folder of kernels at {}", options.kernels.string()));
    }
    std::string folder = fs::temp_directory_path() / "kiln-conform-XXXXXX";
    if (::mkdtemp(folder.data()) == nullptr) throw Error(ErrorCode::io, "cannot create " + folder);
    folder_ = folder;
  }
  SuiteRun(const SuiteRun&) = delete;
  SuiteRun& operator=(const SuiteRun&) = delete;
  ~SuiteRun() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  std::vector<Result> run() {
    list_selectors();
    for (std::size_t device = 0; device < selectors_.size(); ++device) test_device(device);
    return std::move(results_);
  }

 private:
  void list_selectors() {
    Child child(options_.time_limit, [&](const Child::Send& send) {
      backend::WireWriter out;
      try {
        for (const std::string& selector : find_selectors(options_)) out.number(0).bytes(selector);
      } catch (const Error& error) {
        out.number(static_cast<std::uint64_t>(error.code())).bytes(error.what());
      }
      send(out.take());
    });
    const std::optional<std::string> answer = child.receive();
    const std::string fault = child.fault();
    if (!answer) {
      return add({"device: the plugin starts and lists its devices", options_.plugin.stem(),
                  Verdict::failed, fault});
    }
    for (backend::WireReader in(*answer); !in.at_end();) {
      const std::uint64_t code = in.number();
      if (code != 0) throw Error(static_cast<ErrorCode>(code), std::string(in.bytes()));
      selectors_.emplace_back(in.bytes());
    }
  }

  /// In a child: runs the rules and sends each result.
  void serve(std::size_t device, const std::deque<std::size_t>& rules,
             const Child::Send& send) const {
    const fs::path own = folder_ / std::to_string(device);
    set_cache_options({.folder = own / "cache"});
    if (!options_.plugin.empty()) load_plugin(options_.plugin);
    subject() = {selectors_[device],
                 selectors_.size() > 1 ? selectors_[(device + 1) % selectors_.size()] : "",
                 options_.kernels, own};
    fs::create_directories(own);
    for (const std::size_t rule : rules) {
      const Result result = run_rule(rule);
      send(backend::WireWriter()
               .number(static_cast<int>(result.verdict))
               .bytes(result.detail)
               .take());
      if (result.verdict == Verdict::failed) return;
    }
  }

  /// Runs `rules` in one child, until they are done or one fails. Returns whether it hung.
  bool run_some(std::size_t device, std::deque<std::size_t>& rules) {
    Child child(options_.time_limit, [&](const Child::Send& send) { serve(device, rules, send); });
    // A failure may have lost the device, so the rules after it get a new process.
    for (bool failed = false; !failed && !rules.empty();) {
      Result result{names_[rules.front()], selectors_[device], Verdict::failed};
      rules.pop_front();
      const std::optional<std::string> answer = child.receive();
      const bool alive = answer.has_value();
      if (alive) {
        backend::WireReader in(*answer);
        result.verdict = static_cast<Verdict>(in.number());
        result.detail = in.bytes();
      }
      // The last rule also answers for the exit.
      const std::string fault = !alive || rules.empty() ? child.fault() : "";
      if (!alive || !fault.empty()) {
        result.verdict = Verdict::failed;
        result.detail = fault.empty() ? "the process exited in the middle of the rule" : fault;
      }
      failed = result.verdict == Verdict::failed;
      add(std::move(result));
    }
    return child.hung();
  }

  void test_device(std::size_t device) {
    std::deque<std::size_t> rules = chosen_;
    for (int hangs = 0; !rules.empty() && hangs < most_hangs;)
      hangs += run_some(device, rules) ? 1 : 0;
    for (const std::size_t rule : rules) {
      add({names_[rule], selectors_[device], Verdict::skipped, "the device keeps hanging"});
    }
  }

  void add(Result result) {
    if (options_.progress) options_.progress(result);
    results_.push_back(std::move(result));
  }

  const Options& options_;
  std::vector<std::string> names_;
  std::deque<std::size_t> chosen_;
  fs::path folder_;
  std::vector<std::string> selectors_;
  std::vector<Result> results_;
};

}  // namespace

std::string_view to_string(Verdict verdict) {
  constexpr std::array<std::string_view, 3> names{"passed", "failed", "skipped"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::vector<Result> run(const Options& options) { return SuiteRun(options).run(); }

}  // namespace kiln::conformance
