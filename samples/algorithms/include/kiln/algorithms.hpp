#pragma once

#include <cstdint>
#include <kiln/device.hpp>
#include <kiln/error.hpp>
#include <string>
#include <utility>

// Reductions, scans, sorts and compaction of buffers with fewer than 2^32 elements.
//
// A function builds its kernels on first use, takes scratch memory from the device's pool, gives
// its work to `queue` and returns without waiting, so the queue may be a recording one. The
// exceptions are the overloads that return their result. Buffers may be views at any offset, and an
// output may overlap an input. An output is written from its start, and the rest of it is kept.
//
// A bad argument throws `ErrorCode::invalid_argument`, and text that does not compile
// `ErrorCode::build_failed`, before anything is written. Results have the same bits on every run.
// Threads may call these functions at once.
namespace kiln {

/// How `reduce` and the scans combine values, in OpenCL C. `T` is the type of the output's
/// elements, or `float` for `half`; inputs of another number type are converted to it.
struct Operator {
  Operator(const char* expression) : expression(expression) {}
  Operator(std::string expression, std::string initial = {}, std::string definitions = {})
      : expression(std::move(expression)),
        initial(std::move(initial)),
        definitions(std::move(definitions)) {}

  static Operator sum() { return {"a + b", "0"}; }
  /// These two give NaN if any value is NaN.
  static Operator minimum() { return {"b < a || b != b ? b : a", "T_HIGHEST"}; }
  static Operator maximum() { return {"b > a || b != b ? b : a", "T_LOWEST"}; }

  /// Of `a` and `b`, where `a` stands for the earlier elements: `a ^ b`. It must be associative,
  /// and need not be commutative.
  std::string expression;
  /// A value that counts once, before the first element. Only an exclusive scan and the reduction
  /// of no elements need one.
  std::string initial;
  /// Functions and macros for the other two. For a buffer of structs, also the typedef of `T`.
  std::string definitions;
};

/// Which elements `compact` keeps, in OpenCL C.
struct Predicate {
  Predicate(const char* expression) : expression(expression) {}
  Predicate(std::string expression, std::string definitions = {})
      : expression(std::move(expression)), definitions(std::move(definitions)) {}

  /// Of the element `x`, a `T`, and its position `i`, a `uint`: `x > 0 && i % 2 == 0`.
  std::string expression;
  /// As for an `Operator`.
  std::string definitions;
};

/// result[0] = values[0] + values[1] + ...
void reduce(const Queue& queue, const RawBuffer& values, const RawBuffer& result,
            const Operator& op = Operator::sum());
/// Waits for the queue, and returns the result.
template <class T>
[[nodiscard]] T reduce(const Queue& queue, const Buffer<T>& values,
                       const Operator& op = Operator::sum()) {
  const Buffer<T> result = queue.device().allocate<T>(1);
  kiln::reduce(queue, values, result, op);
  T value{};
  result.read_into(0, {&value, 1});
  return value;
}

/// results[i] = values[0] + ... + values[i].
void inclusive_scan(const Queue& queue, const RawBuffer& values, const RawBuffer& results,
                    const Operator& op = Operator::sum());
/// results[i] = initial + values[0] + ... + values[i - 1].
void exclusive_scan(const Queue& queue, const RawBuffer& values, const RawBuffer& results,
                    const Operator& op = Operator::sum());
/// The same in place.
inline void inclusive_scan(const Queue& queue, const RawBuffer& values,
                           const Operator& op = Operator::sum()) {
  inclusive_scan(queue, values, values, op);
}
inline void exclusive_scan(const Queue& queue, const RawBuffer& values,
                           const Operator& op = Operator::sum()) {
  exclusive_scan(queue, values, values, op);
}

/// Sorts numbers in place, lowest first. Equal keys keep their order. -0 equals +0, and NaNs of
/// either sign equal each other and follow infinity. Every key keeps its bits.
void sort(const Queue& queue, const RawBuffer& keys);
/// Also moves each of `values`, which may have any type, with its key. The two must not overlap.
void sort(const Queue& queue, const RawBuffer& keys, const RawBuffer& values);

/// Copies the values that pass `test` to `kept`, in order, and their number to count[0]. `kept`
/// must have room for all of `values`.
void compact(const Queue& queue, const RawBuffer& values, const RawBuffer& kept,
             const Buffer<std::uint32_t>& count, const Predicate& test = "x != 0");
/// The same for the values, of any type, whose number in `flags` is not zero.
void compact(const Queue& queue, const RawBuffer& values, const RawBuffer& kept,
             const Buffer<std::uint32_t>& count, const RawBuffer& flags);
/// Waits for the queue, and returns the values that a `Predicate` or a buffer of flags keeps.
template <class T, class Choice = Predicate>
[[nodiscard]] Buffer<T> compact(const Queue& queue, const Buffer<T>& values,
                                const Choice& choice = "x != 0") {
  const Buffer<T> kept = queue.device().allocate<T>(values.size());
  const auto count = queue.device().allocate<std::uint32_t>(1);
  kiln::compact(queue, values, kept, count, choice);
  return kept.view(0, count.read()[0]);
}

/// The 32 programs that these functions used last stay loaded, and keep their devices open. This
/// lets them go, as is needed before destroying a context that `wrap_device` was given.
void unload_algorithms();

}  // namespace kiln
