#include "test_support.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>
#include <kiln/backend/convert.hpp>
#include <sstream>

namespace kiln::test {
namespace fs = std::filesystem;
namespace {

std::vector<Device> open_test_devices() {
  const char* listed = std::getenv("KILN_TEST_DEVICES");
  std::vector<std::string> selectors = backend::split(listed != nullptr ? listed : "", ',');
  if (selectors.empty()) {
    const DeviceList found = list_devices();
    for (const DeviceInfo& info : found.devices) selectors.push_back(info.selector);
    for (const auto& [name, reason] : found.unavailable) {
      std::cout << "skipped: backend " << name << ": " << reason << '\n';
    }
  }
  if (selectors.empty()) throw std::runtime_error("there is no device to test");
  std::vector<Device> opened;
  opened.reserve(selectors.size());
  for (const std::string& selector : selectors) opened.push_back(open_device(selector));
  return opened;
}

std::vector<std::string> environment_with(Environment changes) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const char* equals = std::strchr(*entry, '=');
    if (equals != nullptr) changes.emplace(std::string(*entry, equals - *entry), equals + 1);
  }
  std::vector<std::string> entries;
  for (const auto& [name, value] : changes) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

const std::vector<Device>& devices() {
  static const std::vector<Device> opened = open_test_devices();
  return opened;
}

std::optional<Device> device_on(std::string_view backend) {
  for (const Device& device : devices()) {
    if (device.info().backend == backend) return device;
  }
  skip("there is no " + std::string(backend) + " device");
  return std::nullopt;
}

void for_each_device(const std::function<void(const Device&)>& body) {
  for (const Device& device : devices()) {
    INFO("device ", device.info().selector);
    try {
      body(device);
    } catch (const std::exception& error) {
      FAIL_CHECK("exception: ", std::string(error.what()));
    }
  }
}

bool cuts_loops(const Device& device) {
  constexpr std::uint32_t rounds = 2000000;
  const Program program = device.build(Source::string(R"(
    kernel void long_loop(global uint* x, uint rounds) {
      uint value = 1;
      for (uint i = 0; i < rounds; ++i) value = (value ^ value >> 15) * 1664525u;
      *x = value;
    })"));
  const auto x = device.zeros<std::uint32_t>(1);
  device.queue().launch(program.kernel(0), 1, x, rounds);
  try {
    device.queue().finish();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::execution_failed || !device.name().starts_with("llvmpipe"))
      throw;
    return true;
  }
  std::uint32_t value = 1;
  for (std::uint32_t i = 0; i < rounds; ++i) value = (value ^ value >> 15) * 1664525U;
  if (x.read()[0] != value) FAIL("a long loop gave a wrong result, and no error");
  return false;
}

bool thorough() {
  const char* value = std::getenv("KILN_TEST_THOROUGH");
  return value != nullptr && std::string_view(value) == "1";
}

fs::path build_path(const fs::path& relative) {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / relative;
}

fs::path data_path(const fs::path& relative) { return build_path("share/test-data") / relative; }

std::string read_file(const fs::path& file) {
  const std::ifstream in(file, std::ios::binary);
  if (!in) throw std::runtime_error("cannot read " + file.string());
  std::ostringstream bytes;
  bytes << in.rdbuf();
  return bytes.str();
}

void write_file(const fs::path& file, std::string_view bytes) {
  fs::create_directories(fs::absolute(file).parent_path());
  std::ofstream out(file, std::ios::binary);
  if (!(out << bytes).flush()) {
    throw std::runtime_error("cannot write " + file.string());
  }
}

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != text.npos; at = text.find(part, at + part.size())) ++count;
  return count;
}

TempFolder::TempFolder() {
  std::string name = fs::temp_directory_path() / "kiln-test-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
  path_ = name;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Outcome run(const std::vector<std::string>& command, const Environment& environment,
            const fs::path& folder) {
  std::vector<std::string> arguments = command;
  const fs::path built = build_path("bin") / arguments.at(0);
  if (fs::exists(built)) arguments[0] = built;
  std::vector<std::string> variables = environment_with(environment);

  const TempFolder capture;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, (capture / "1").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, 2, (capture / "2").c_str(), O_WRONLY | O_CREAT, 0600);
  if (!folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  pid_t child = 0;
  const int failure = posix_spawnp(&child, arguments[0].c_str(), &actions, nullptr,
                                   pointers_to(arguments).data(), pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw std::system_error(failure, std::generic_category(), arguments[0]);

  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_file(capture / "1"), read_file(capture / "2")};
}

Error error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("a kiln::Error was expected, and none was thrown");
}

}  // namespace kiln::test
