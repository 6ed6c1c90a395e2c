#include "subject.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <kiln/conformance/embedded.hpp>

namespace kiln::conformance {
namespace {

// Below lavapipe's limit of 65,535 iterations for a work-item.
constexpr std::uint32_t slow_rounds = 2000;

int slow_launches() { return device().info().is_gpu() ? 200 : 2; }

std::vector<Kernels> find_languages(const DeviceInfo& info, const std::filesystem::path& folder) {
  std::vector<Kernels> found;
  for (const std::string& language : info.languages) {
    const std::string name = "conformance." + language;
    if (!folder.empty()) {
      std::ifstream file(folder / name, std::ios::binary);
      if (file) found.emplace_back(name, std::string(std::istreambuf_iterator(file), {}));
    } else if (std::ranges::count(embedded_files(), name, &EmbeddedFile::name) != 0) {
      found.emplace_back(name, std::string(embedded_file(name)));
    }
  }
  return found;
}

const std::vector<Kernels>& languages() {
  std::vector<Kernels>& found = subject().languages;
  if (found.empty()) found = find_languages(device().info(), subject().kernel_folder);
  if (found.empty()) {
    throw Error(ErrorCode::not_found,
                fmt::format("there are no kernels in a language of this device; give --kernels a "
                            "folder that holds conformance.{}",
                            fmt::join(device().info().languages, " or conformance.")));
  }
  return found;
}

}  // namespace

std::string Kernels::language() const { return file_name_.substr(file_name_.rfind('.') + 1); }

Source Kernels::source(const std::string& kernel, const std::string& preamble) const {
  Source source = preamble.empty()
                      ? Source::string(text_, file_name_)
                      : Source::string(preamble, "preamble.h").add_string(text_, file_name_);
  if (are_shaders()) source.define("KERNEL_" + kernel);
  return source;
}

Kernel Kernels::kernel(const std::string& name) const {
  return kernel(device().build(source(name)), name);
}

Kernel Kernels::kernel(const Program& program, const std::string& name) const {
  return program.kernel(are_shaders() ? "main" : name);
}

bool Kernels::has(const std::string& name) const {
  const bool found = are_shaders() ? text_.find("KERNEL_" + name) != std::string::npos
                                   : std::ranges::count(device().build(source()).kernels(), name,
                                                        &Kernel::name) != 0;
  if (!found) skip(fmt::format("{} has no kernel {}", file_name_, name));
  return found;
}

void Kernels::axpy(const Kernel& kernel, const Queue& queue, const Range& range,
                   std::vector<Argument> arguments) const {
  if (are_shaders()) std::rotate(arguments.begin(), arguments.begin() + 1, arguments.begin() + 3);
  queue.launch_with(kernel, range, arguments);
}

float Kernels::bias_of(const Program& program) const {
  const Device device = program.device();
  const auto x = device.upload(std::vector{3.0F});
  const auto y = device.upload(std::vector{4.0F});
  axpy(kernel(program, "axpy"), device.queue(), at_least(1), {2.0F, x, y, 1U});
  return y.read()[0] - 10;
}

Subject& subject() {
  static Subject current;
  return current;
}

Device device() {
  if (!subject().opened) subject().opened = open_device(subject().selector);
  return subject().opened;
}

void let_go_of_device() { subject().opened = {}; }

void skip(const std::string& reason) { subject().skips.push_back(reason); }

const Kernels& kernels() { return languages().front(); }

void for_each_language(const std::function<void(const Kernels&)>& body) {
  for (const Kernels& one : languages()) {
    INFO(one.file_name());
    try {
      body(one);
    } catch (const Error& error) {
      FAIL_CHECK(std::string(error.what()));
    }
  }
}

Numbers counting(std::size_t count, std::uint32_t first) {
  Numbers numbers(count);
  for (std::uint32_t& number : numbers) number = first++;
  return numbers;
}

std::uint32_t advanced(std::uint32_t value, std::uint32_t add, std::uint32_t rounds) {
  for (; rounds > 0; --rounds) value = (value ^ value >> 15) * 1664525U + add;
  return value;
}

void advance(const Queue& queue, const Buffer<std::uint32_t>& state, std::uint32_t add) {
  queue.launch(kernels().kernel("advance"), state.size(), state, add, 1U);
}

void advance_slowly(const Queue& queue, const Buffer<std::uint32_t>& state) {
  const Kernel kernel = kernels().kernel("advance");
  for (int launch = slow_launches(); launch > 0; --launch) {
    queue.launch(kernel, slow_size, state, 1U, slow_rounds);
  }
}

std::uint32_t slow_result() { return advanced(0, 1, slow_rounds * slow_launches()); }

std::string refusal_fault(const std::function<void()>& action, ErrorCode code,
                          const std::vector<std::string>& words) {
  try {
    action();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    if (error.code() != code) {
      return fmt::format("the error has code {}, not {}: {}", static_cast<int>(error.code()),
                         static_cast<int>(code), message);
    }
    for (const std::string& word : words) {
      if (message.find(word) != std::string_view::npos) continue;
      return fmt::format("the error does not say '{}': {}", word, message);
    }
    return {};
  }
  return "the call was accepted";
}

}  // namespace kiln::conformance
