#pragma once

#include <mutex>

#include "answer.hpp"
#include "test_support.hpp"

namespace kiln::test {

namespace fs = std::filesystem;

/// `mock:0` has the target `v1`, and `mock:1` has `v2`. See mock_plugin.cpp.
Device mock_device(int index = 0);

/// Calls `body` for each test device that compiles OpenCL C for real.
void for_each_real_device(const std::function<void(const Device&)>& body);
/// Calls it for the mock too.
void for_each_backend(const std::function<void(const Device&)>& body);

/// An environment variable, set for the life of the object.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::optional<std::string>& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  std::string name_;
  std::optional<std::string> before_;
};

/// A scratch folder with an empty cache in it, which this process and its workers use.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  /// Changes some of the options, which also forgets that a warning was given.
  static void configure(const std::function<void(CacheOptions&)>& change);
  [[nodiscard]] static fs::path cache() { return cache_options().folder; }

  fs::path operator/(const fs::path& name) const { return folder_ / name; }
  fs::path write(const fs::path& name, std::string_view text) const;  // NOLINT(*-nodiscard)

  /// Runs worker.cpp in the scratch folder.
  [[nodiscard]] Outcome work(const Device& device, const std::vector<std::string>& words,
                             Environment environment = {}) const;

  /// What Kiln has warned of in this process.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  TempFolder folder_;
  CacheOptions before_;
  mutable std::mutex mutex_;
  std::vector<std::string> warnings_;
};

/// Builds as a new process would, with nothing in memory.
Program build_afresh(const Device& device, const Source& source);
bool is_on_disk(const Device& device, const Source& source);

/// The file of the cache's only program.
fs::path only_program_file();
/// The locks and unfinished entries in the cache.
std::size_t temporary_files();

/// What the mock's compiler is given.
std::string flattened(const Source& source);
std::string explanation_of(const Program& program);

/// A file's envelope around `body`, written as docs/cache.md says and without Kiln's code for it.
std::string sealed(std::string_view magic, std::uint64_t version, std::string_view body);
inline constexpr std::size_t envelope_bytes = 40;

}  // namespace kiln::test
