#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace kiln::lbm {

/// The processes that share a domain. Every call blocks until its partners have made theirs.
class Ranks {
 public:
  static constexpr int nobody = -1;

  virtual ~Ranks() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int count() const = 0;
  [[nodiscard]] bool is_root() const { return rank() == 0; }

  /// Sends and receives at once. Either partner may be `nobody`.
  virtual void exchange(int to, std::span<const std::byte> outgoing, int from,
                        std::span<std::byte> incoming) = 0;
  /// Gives every rank the root's bytes.
  virtual void broadcast(std::span<std::byte> bytes) = 0;
  /// Gives every rank the sum of each value over all ranks.
  virtual void sum(std::span<double> values) = 0;

  void send(int to, std::span<const std::byte> bytes) { exchange(to, bytes, nobody, {}); }
  void receive(int from, std::span<std::byte> bytes) { exchange(nobody, {}, from, bytes); }
  /// Whether any rank gives true.
  bool any(bool own) {
    double votes = own ? 1 : 0;
    sum({&votes, 1});
    return votes > 0;
  }
  /// Returns the root's `value`.
  template <class T>
  T from_root(T value) {
    broadcast(std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }
};

/// A process on its own.
std::shared_ptr<Ranks> one_rank();

}  // namespace kiln::lbm
