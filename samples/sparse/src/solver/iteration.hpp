#pragma once

#include <kiln/blas.hpp>
#include <kiln/sparse/solver.hpp>

namespace kiln::sparse {

/// As in kernels/cg.cl.
enum class IterationStatus : std::uint32_t {
  running,
  reached_target,
  reached_limit,
  not_positive,
  not_finite
};

/// The vectors and scalars of one solve on the device, and a recording of one iteration on them.
template <class Real>
class Iteration {
 public:
  /// The most iterations that `run` takes at once.
  static constexpr std::uint32_t longest_batch = 256;

  /// As in kernels/cg.cl.
  struct State {
    Real rz = 0;
    Real alpha = 0;
    Real beta = 0;
    Real target = 0;
    std::uint32_t iterations = 0;
    std::uint32_t limit = 0;
    IterationStatus status = IterationStatus::running;
    std::uint32_t unused = 0;
    std::array<Real, longest_batch> history{};
  };

  /// Starts at x = 0. Complex vectors are given as their real and imaginary parts in turn.
  Iteration(const Device& device, const DeviceTensor& matrix, std::span<const Real> b,
            std::span<const Real> inverse_diagonal);

  /// Replaces the residual that the recurrence carries by b - A x, and returns its norm.
  Real refresh_residual();
  /// Starts a new sequence of directions, which ends at a residual norm of `target` or when the
  /// iterations number `limit` in all.
  void restart(Real target, std::uint32_t limit);
  /// Replays `count` iterations, of which those past the end change nothing. Returns their time.
  Seconds run(std::uint32_t count);

  /// As of the last `restart` or `run`.
  [[nodiscard]] const State& state() const { return state_; }
  void read_x(std::span<Real> to) const { x_.read_into(0, to); }

 private:
  static constexpr std::size_t pack_lanes = 16 / sizeof(Real);

  [[nodiscard]] Buffer<Real> padded_vector(std::span<const Real> start = {}) const;
  void multiply(const Queue& queue, const Buffer<Real>& from, const Buffer<Real>& to) const;
  [[nodiscard]] Recording record_iteration() const;

  Device device_;
  Queue queue_;
  const DeviceTensor& matrix_;
  blas::Library<Real> blas_;
  std::uint32_t group_;
  Program program_;
  std::size_t length_;
  std::uint64_t packs_;
  Buffer<Real> b_, inverse_diagonal_, x_, r_, p_, q_;
  State state_;
  Buffer<State> device_state_;
  Recording recording_;
};

}  // namespace kiln::sparse
