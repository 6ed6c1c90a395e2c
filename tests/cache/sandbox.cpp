#include "sandbox.hpp"

#include <xxhash.h>

#include <cstdlib>
#include <kiln/backend/wire.hpp>

namespace kiln::test {
namespace {

fs::path mock_folder() { return build_path("lib/test-plugins"); }

void set_variable(const std::string& name, const std::optional<std::string>& value) {
  if (value) {
    ::setenv(name.c_str(), value->c_str(), 1);
  } else {
    ::unsetenv(name.c_str());
  }
}

}  // namespace

Device mock_device(int index) {
  static const std::string backend = load_plugin(mock_folder() / "kiln-mock.so");
  static const std::array opened{open_device(backend + ":0"), open_device(backend + ":1")};
  return opened.at(index);
}

void for_each_real_device(const std::function<void(const Device&)>& body) {
  mock_device();  // So that `KILN_TEST_DEVICES` may name it.
  bool any = false;
  for_each_device([&](const Device& device) {
    if (device.info().backend == "mock" || !device.info().accepts(language::opencl_c)) return;
    any = true;
    device.clear_memory_cache();
    body(device);
  });
  if (!any) skip("no device compiles OpenCL C");
}

void for_each_backend(const std::function<void(const Device&)>& body) {
  body(mock_device());
  for_each_real_device(body);
}

ScopedVariable::ScopedVariable(std::string name, const std::optional<std::string>& value)
    : name_(std::move(name)) {
  if (const char* before = std::getenv(name_.c_str())) before_ = before;
  set_variable(name_, value);
}

ScopedVariable::~ScopedVariable() { set_variable(name_, before_); }

Sandbox::Sandbox() : before_(cache_options()) {
  set_cache_options({.folder = folder_ / "the caché 缓存"});
  for (const int index : {0, 1}) mock_device(index).clear_memory_cache();
  set_log_callback([this](LogLevel level, std::string_view message) {
    if (level == LogLevel::error) FAIL_CHECK("Kiln logged an error: ", std::string(message));
    const std::lock_guard lock(mutex_);
    if (level == LogLevel::warning) warnings_.emplace_back(message);
  });
}

Sandbox::~Sandbox() {
  set_log_callback({});
  set_cache_options(before_);
}

void Sandbox::configure(const std::function<void(CacheOptions&)>& change) {
  CacheOptions options = cache_options();
  change(options);
  set_cache_options(options);
}

fs::path Sandbox::write(const fs::path& name, std::string_view text) const {
  write_file(folder_ / name, text);
  return folder_ / name;
}

Outcome Sandbox::work(const Device& device, const std::vector<std::string>& words,
                      Environment environment) const {
  std::vector<std::string> command{"cache-worker", device.info().selector};
  command.insert(command.end(), words.begin(), words.end());
  environment.emplace("KILN_CACHE_DIR", cache());
  if (device.info().backend == "mock") environment.emplace("KILN_PLUGIN_PATH", mock_folder());
  return run(command, environment, folder_.path());
}

std::vector<std::string> Sandbox::warnings() const {
  const std::lock_guard lock(mutex_);
  return warnings_;
}

Program build_afresh(const Device& device, const Source& source) {
  device.clear_memory_cache();
  return device.build(source);
}

bool is_on_disk(const Device& device, const Source& source) {
  device.clear_memory_cache();
  return device.find_cached(source).has_value();
}

fs::path only_program_file() {
  std::vector<CacheEntry> entries = list_cache();
  std::erase_if(entries, [](const CacheEntry& e) { return e.kind != CacheEntryKind::program; });
  REQUIRE(entries.size() == 1);
  return entries[0].file;
}

std::size_t temporary_files() {
  std::error_code ignored;
  return std::distance(fs::directory_iterator(Sandbox::cache() / "kiln-v1/tmp", ignored), {});
}

std::string flattened(const Source& source) { return mock_device().build(source).kernel(0).code(); }

std::string explanation_of(const Program& program) {
  std::string text;
  for (const std::string& line : program.explanation()) text += (text.empty() ? "" : "\n") + line;
  return text;
}

std::string sealed(std::string_view magic, std::uint64_t version, std::string_view body) {
  XXH128_canonical_t digest;
  XXH128_canonicalFromHash(&digest, XXH3_128bits(body.data(), body.size()));
  std::string bytes(magic);
  bytes += backend::WireWriter().number(version).number(body.size()).take();
  bytes.append(std::begin(digest.digest), std::end(digest.digest));
  return bytes.append(body);
}

}  // namespace kiln::test
