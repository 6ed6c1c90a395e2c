#pragma once

#include <doctest/doctest.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <kiln/kiln.hpp>
#include <string>
#include <vector>

// What rules are written with. A rule is a doctest case, and tests the one device of `subject()`.
namespace kiln::conformance {

using Numbers = std::vector<std::uint32_t>;

/// The suite's kernels in one language; kernels/conformance.cl says what each does.
class Kernels {
 public:
  Kernels(std::string file_name, std::string text)
      : file_name_(std::move(file_name)), text_(std::move(text)) {}

  [[nodiscard]] const std::string& file_name() const { return file_name_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string language() const;
  /// Whether a program has one kernel, `main`, which takes its buffers first.
  [[nodiscard]] bool are_shaders() const { return language() == language::glsl; }

  /// The source of the program that holds `kernel`, after any `preamble`.
  [[nodiscard]] Source source(const std::string& kernel = "axpy",
                              const std::string& preamble = "") const;
  [[nodiscard]] Kernel kernel(const std::string& name) const;
  [[nodiscard]] Kernel kernel(const Program& program, const std::string& name) const;
  /// For the optional kernels. If it is absent, says that this part is skipped.
  [[nodiscard]] bool has(const std::string& name) const;

  /// Launches any build of `axpy`, with its arguments in the order of conformance.cl.
  void axpy(const Kernel& kernel, const Queue& queue, const Range& range,
            std::vector<Argument> arguments) const;
  /// Runs a build of `axpy`, and returns the BIAS that it was compiled with.
  [[nodiscard]] float bias_of(const Program& program) const;

 private:
  std::string file_name_;
  std::string text_;
};

struct Subject {
  std::string selector;
  std::string other_selector;  ///< Of another device under test; may be empty.
  std::filesystem::path kernel_folder;
  std::filesystem::path scratch;  ///< For a rule's files.
  std::vector<std::string> skips;

  Device opened;
  std::vector<Kernels> languages;
};

Subject& subject();
/// Opens the device, which stays open from rule to rule until `let_go_of_device`.
Device device();
void let_go_of_device();

/// Says why the rule, or a part of it, does not apply. The caller then returns.
void skip(const std::string& reason);

/// The kernels in the device's first language, for rules that no language affects.
const Kernels& kernels();
void for_each_language(const std::function<void(const Kernels&)>& body);

/// `first`, `first + 1`, and so on.
Numbers counting(std::size_t count, std::uint32_t first = 0);
/// What the kernel `advance` makes of a value.
std::uint32_t advanced(std::uint32_t value, std::uint32_t add, std::uint32_t rounds = 1);
/// Enqueues one round of `advance` on all of `state`.
void advance(const Queue& queue, const Buffer<std::uint32_t>& state, std::uint32_t add);

/// Work that takes milliseconds, so that a command which fails to wait for it sees wrong values.
/// It turns a buffer of `slow_size` zeros into one of `slow_result()`.
inline constexpr std::size_t slow_size = 2048;
void advance_slowly(const Queue& queue, const Buffer<std::uint32_t>& state);
std::uint32_t slow_result();

/// Empty if equal; otherwise where they first differ.
template <class T>
std::string difference(const std::vector<T>& actual, const std::vector<T>& expected) {
  if (actual == expected) return {};
  if (actual.size() != expected.size()) {
    return std::to_string(actual.size()) + " elements, not " + std::to_string(expected.size());
  }
  const auto [wrong, right] = std::mismatch(actual.begin(), actual.end(), expected.begin());
  return "element " + std::to_string(wrong - actual.begin()) + " is " + std::to_string(*wrong) +
         ", not " + std::to_string(*right);
}

/// Empty if `action` throws an error of that code whose message holds all of `words`.
std::string refusal_fault(const std::function<void()>& action, ErrorCode code,
                          const std::vector<std::string>& words = {});

}  // namespace kiln::conformance

#define KILN_CHECK_NO_FAULT(fault)                 \
  do {                                             \
    const std::string kiln_fault = (fault);        \
    CHECK_MESSAGE(kiln_fault.empty(), kiln_fault); \
  } while (false)

/// CHECK_SAME(actual, expected), for vectors of numbers.
#define CHECK_SAME(...) KILN_CHECK_NO_FAULT(difference(__VA_ARGS__))
/// CHECK_REFUSED(statement, code, {"words", "of the message"}).
#define CHECK_REFUSED(statement, ...) \
  KILN_CHECK_NO_FAULT(refusal_fault([&] { static_cast<void>(statement); }, ErrorCode::__VA_ARGS__))
