#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <functional>
#include <kiln/kiln.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

// What every test program shares. Its `main` points `KILN_CACHE_DIR` at a fresh folder, and fails
// the run if Kiln logs an error, which is how Vulkan's validation layers report.
namespace kiln::test {

/// The devices that `$KILN_TEST_DEVICES` lists, separated by commas, or else every device found.
/// Throws if there is none, or if a listed one is missing. They stay open.
const std::vector<Device>& devices();

/// The first of `devices()` on a backend. Without one, says that the test is skipped.
std::optional<Device> device_on(std::string_view backend);

/// Calls `body` once for each of `devices()`, which failures name. An exception fails the test, and
/// the other devices still run.
void for_each_device(const std::function<void(const Device&)>& body);

/// Says why a test, or one device's part of it, does not run. The caller then returns. A test
/// that has checked nothing by its end counts as skipped.
void skip(const std::string& reason);

/// Whether the driver ends long loops early, as some versions of lavapipe do. Finds out by running
/// one, and fails the test if that gives a wrong result with no error.
bool cuts_loops(const Device& device);

/// Whether `KILN_TEST_THOROUGH=1` asks for the long form of property tests.
bool thorough();

/// A path below tests/data.
std::filesystem::path data_path(const std::filesystem::path& relative);
/// A path below the build tree that this test runs from: `bin/kiln`, `lib/kiln`.
std::filesystem::path build_path(const std::filesystem::path& relative);

std::string read_file(const std::filesystem::path& file);
std::size_t occurrences(std::string_view text, std::string_view part);
/// Creates the folders above `file` too.
void write_file(const std::filesystem::path& file, std::string_view bytes);

/// A fresh folder, removed with its contents on destruction.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

struct Outcome {
  int status;  ///< The exit status, or 128 plus the signal.
  std::string out;
  std::string err;
};

/// Changes to a child's environment; no value removes the variable.
using Environment = std::map<std::string, std::optional<std::string>>;

/// Runs a program, with no shell, in `folder` if given. A bare name is looked for in the build
/// tree's bin/, then on `PATH`. Thread-safe.
Outcome run(const std::vector<std::string>& command, const Environment& environment = {},
            const std::filesystem::path& folder = {});

/// The `kiln::Error` that `action` throws. Ends the test as failed if it throws none.
Error error_of(const std::function<void()>& action);

}  // namespace kiln::test

/// Checks that a `std::string` or C string holds `part`, and shows both if not.
#define CHECK_CONTAINS(text, part)                                                \
  [](const std::string& kiln_text, const std::string& kiln_part) {                \
    CHECK_MESSAGE(kiln_text.find(kiln_part) != std::string::npos, "'", kiln_part, \
                  "' is not in: ", kiln_text);                                    \
  }((text), (part))
