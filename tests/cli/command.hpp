#pragma once

#include <kiln/support/text.hpp>
#include <nlohmann/json.hpp>

#include "test_support.hpp"

namespace kiln::test {

/// For what does not depend on the backend. A CPU if there is one, as a GPU takes half a second to
/// open in each process.
inline DeviceInfo quickest_device() {
  for (const DeviceInfo& info : list_devices().devices) {
    if (!info.is_gpu() && info.accepts(language::opencl_c)) return info;
  }
  return devices().front().info();
}

/// A folder with a copy of tests/data/cli, in which to run `kiln` with a cache of its own.
class Workspace : public TempFolder {
 public:
  explicit Workspace(const DeviceInfo& device = quickest_device())
      : environment{{"KILN_DEVICE", device.selector},
                    {"KILN_CACHE_DIR", (path() / "cache").string()}} {
    std::filesystem::copy(data_path("cli"), path());
  }

  /// `arguments` are separated by single spaces.
  [[nodiscard]] Outcome kiln(const std::string& arguments) const {
    std::vector<std::string> command{"kiln"};
    for (const std::string_view word : support::split(arguments, ' ')) command.emplace_back(word);
    return run(command, environment, path());
  }

  /// Runs with --json, which must print one document, and exit with `status`.
  nlohmann::json json(const std::string& arguments, int status = 0) const {  // NOLINT(*-nodiscard)
    const Outcome outcome = kiln(arguments + " --json");
    REQUIRE_MESSAGE(outcome.status == status, "kiln ", arguments, ": ", outcome.err);
    return nlohmann::json::parse(outcome.out);
  }

  /// The message of a command that must exit with `status`.
  [[nodiscard]] std::string failure(const std::string& arguments, int status = 1) const {
    return json(arguments, status).at("error");
  }

  Environment environment;
};

inline std::string compact(const nlohmann::json& value) { return value.dump(); }

inline void for_each_opencl_c_device(const std::function<void(const Device&)>& body) {
  for_each_device([&](const Device& device) {
    if (!device.info().accepts(language::opencl_c)) return skip("the device takes no OpenCL C");
    body(device);
  });
}

}  // namespace kiln::test
