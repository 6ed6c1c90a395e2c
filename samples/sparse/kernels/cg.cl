// The vector steps of conjugate gradients, fused so that each vector is read as seldom as possible.
// Every scalar stays in `State`, so the host replays iterations without waiting for any.
//
// A Hermitian system's scalars are real, so its vectors pass through here as real ones of twice the
// length. All vectors are padded with zeros to whole packs.
#include "values.h"

typedef JOIN(REAL, PACK_LANES) Pack;

// As in iteration.hpp.
enum { RUNNING, REACHED_TARGET, REACHED_LIMIT, NOT_POSITIVE, NOT_FINITE };

typedef struct {
  Real rz;      // r . z, where z is the preconditioned residual.
  Real alpha;   // 0 if this iteration makes no step.
  Real beta;
  Real target;  // For r . r.
  uint iterations;
  uint limit;
  uint status;
  uint unused;
  Real history[HISTORY];  // A ring of the latest values of r . r.
} State;

// p = z.
kernel void start_direction(global Pack* restrict p, global const Pack* restrict r,
                            global const Pack* restrict inverse_diagonal, ulong packs) {
  const size_t at = get_global_id(0);
  if (at < packs) p[at] = inverse_diagonal[at] * r[at];
}

// r -= alpha q, where q = A p. Each group leaves its shares of r . z and r . r.
GROUP_KERNEL void update_residual(global const State* restrict state,
                                  global const Real* restrict pq, global Pack* restrict r,
                                  global const Pack* restrict q,
                                  global const Pack* restrict inverse_diagonal, ulong packs,
                                  global Real* restrict rz_shares,
                                  global Real* restrict rr_shares) {
  local Real rz_scratch[GROUP];
  local Real rr_scratch[GROUP];
  const ulong end = state->status == RUNNING && *pq > 0 ? packs : 0;
  const Real alpha = state->rz / *pq;

  Real rz = 0;
  Real rr = 0;
  for (ulong at = get_global_id(0); at < end; at += get_global_size(0)) {
    const Pack residual = r[at] - alpha * q[at];
    rz += dot(residual, inverse_diagonal[at] * residual);
    rr += dot(residual, residual);
    r[at] = residual;
  }
  rz = group_sum(rz_scratch, rz);
  rr = group_sum(rr_scratch, rr);
  if (get_local_id(0) == 0) {
    rz_shares[get_group_id(0)] = rz;
    rr_shares[get_group_id(0)] = rr;
  }
}

void take_step(global State* state, Real pq, Real rz, Real rr) {
  state->alpha = 0;
  if (state->status != RUNNING) return;
  if (pq <= 0) {
    state->status = NOT_POSITIVE;
  } else if (!isfinite(pq) || !isfinite(rz) || !isfinite(rr)) {
    state->status = NOT_FINITE;
  } else {
    state->alpha = state->rz / pq;
    state->beta = rz / state->rz;
    state->rz = rz;
    state->history[state->iterations % HISTORY] = rr;
    state->iterations += 1;
    if (state->iterations == state->limit) state->status = REACHED_LIMIT;
    if (rr <= state->target) state->status = REACHED_TARGET;
  }
}

// One group adds up the shares and decides how to go on.
GROUP_KERNEL void update_scalars(global State* restrict state, global const Real* restrict pq,
                                 global const Real* restrict rz_shares,
                                 global const Real* restrict rr_shares, uint shares) {
  local Real rz_scratch[GROUP];
  local Real rr_scratch[GROUP];
  Real rz = 0;
  Real rr = 0;
  for (uint at = get_local_id(0); at < shares; at += GROUP) {
    rz += rz_shares[at];
    rr += rr_shares[at];
  }
  rz = group_sum(rz_scratch, rz);
  rr = group_sum(rr_scratch, rr);
  if (get_local_id(0) == 0) take_step(state, *pq, rz, rr);
}

// x += alpha p, then p = z + beta p. The first waits until here, where p is read anyway.
kernel void update_direction(global const State* restrict state, global Pack* restrict x,
                             global Pack* restrict p, global const Pack* restrict r,
                             global const Pack* restrict inverse_diagonal, ulong packs) {
  const size_t at = get_global_id(0);
  const Real alpha = state->alpha;
  if (at >= packs || alpha == 0) return;
  const Pack direction = p[at];
  const Pack z = inverse_diagonal[at] * r[at];
  x[at] += alpha * direction;
  p[at] = z + state->beta * direction;
}
