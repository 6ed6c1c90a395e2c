#include "solver/iteration.hpp"

#include <algorithm>
#include <bit>

#include "device/sources.hpp"

namespace kiln::sparse {

template <class Real>
Iteration<Real>::Iteration(const Device& device, const DeviceTensor& matrix,
                           std::span<const Real> b, std::span<const Real> inverse_diagonal)
    : device_(device),
      queue_(device.queue()),
      matrix_(matrix),
      blas_(device),
      group_(std::min(256U, std::bit_floor(device.info().max_group_size))),
      program_(device.build(
          kernel_source("cg.cl", sizeof(Real) == 8 ? ValueType::f64 : ValueType::f32, group_)
              .define("PACK_LANES", pack_lanes)
              .define("HISTORY", longest_batch))),
      length_(b.size()),
      packs_((length_ + pack_lanes - 1) / pack_lanes),
      b_(padded_vector(b)),
      inverse_diagonal_(padded_vector(inverse_diagonal)),
      x_(padded_vector()),
      r_(padded_vector()),
      p_(padded_vector()),
      q_(padded_vector()),
      device_state_(device.allocate<State>(1)),
      recording_(record_iteration()) {}

template <class Real>
Buffer<Real> Iteration<Real>::padded_vector(std::span<const Real> start) const {
  Buffer<Real> vector = device_.zeros<Real>(packs_ * pack_lanes);
  vector.write(start);
  return vector;
}

template <class Real>
void Iteration<Real>::multiply(const Queue& queue, const Buffer<Real>& from,
                               const Buffer<Real>& to) const {
  const auto untyped = [&](const Buffer<Real>& vector) {
    return vector.view(0, length_).template as<std::byte>();
  };
  matrix_.multiply(queue, untyped(from), untyped(to));
}

template <class Real>
Recording Iteration<Real>::record_iteration() const {
  constexpr std::uint64_t most_shares = 2048;  // Enough groups to fill a large GPU twice.
  const auto shares = static_cast<std::uint32_t>(std::min((packs_ - 1) / group_ + 1, most_shares));
  const Buffer<Real> rz_shares = device_.allocate<Real>(shares);
  const Buffer<Real> rr_shares = device_.allocate<Real>(shares);
  const Buffer<Real> pq = device_.allocate<Real>(1);

  return device_.record([&](const Queue& queue) {
    multiply(queue, p_, q_);
    blas_.dot(queue, p_, q_, {pq});
    queue.launch(program_.kernel("update_residual"), shares * group_, device_state_, pq, r_, q_,
                 inverse_diagonal_, packs_, rz_shares, rr_shares);
    queue.launch(program_.kernel("update_scalars"), group_, device_state_, pq, rz_shares, rr_shares,
                 shares);
    queue.launch(program_.kernel("update_direction"), at_least(packs_), device_state_, x_, p_, r_,
                 inverse_diagonal_, packs_);
  });
}

template <class Real>
Real Iteration<Real>::refresh_residual() {
  multiply(queue_, x_, q_);
  queue_.copy(b_, r_);
  blas_.axpy(queue_, -1, q_, r_);
  return blas_.nrm2(queue_, r_);
}

template <class Real>
void Iteration<Real>::restart(Real target, std::uint32_t limit) {
  queue_.launch(program_.kernel("start_direction"), at_least(packs_), p_, r_, inverse_diagonal_,
                packs_);
  state_ = {.rz = blas_.dot(queue_, r_, p_),
            .target = target * target,
            .iterations = state_.iterations,
            .limit = limit};
  device_state_.write({&state_, 1});
}

template <class Real>
Seconds Iteration<Real>::run(std::uint32_t count) {
  const Seconds time = queue_.time([&] { queue_.replay(recording_, count); });
  device_state_.read_into(0, {&state_, 1});
  return time;
}

template class Iteration<float>;
template class Iteration<double>;

}  // namespace kiln::sparse
