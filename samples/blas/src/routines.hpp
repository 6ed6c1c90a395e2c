#pragma once

#include "context.hpp"

// The routines behind `Library`, for any element type. Their arguments have been checked.
namespace kiln::blas {

void axpy(Context& context, const Queue& queue, Number alpha, const Block& x, const Block& y);
void scal(Context& context, const Queue& queue, Number alpha, const Block& x);
void copy(Context& context, const Queue& queue, const Block& x, const Block& y);

/// The piece of that `name` says what to reduce; see reduce.cl. A reduction of one vector takes it
/// as both.
void reduce(Context& context, const Queue& queue, const std::string& name, const Block& x,
            const Block& y, const Block& result);

void gemv(Context& context, const Queue& queue, Number alpha, const Block& a, const Block& x,
          Number beta, const Block& y);
void ger(Context& context, const Queue& queue, Number alpha, const Block& x, const Block& y,
         const Block& a);
void gemm(Context& context, const Queue& queue, Number alpha, const Block& a, const Block& b,
          Number beta, const Block& c);

/// B = alpha A. Where B is larger than A, it gets zeros.
void copy_matrix(Context& context, const Queue& queue, Number alpha, const Block& a,
                 const Block& b);

/// C = beta C, or zeros if beta is 0.
void scale_output(Context& context, const Queue& queue, Number beta, const Block& c);

/// Launches a kernel that computes `out` = alpha (a slice of some sum) + beta `out`.
using SliceLaunch = std::function<void(Number alpha, Number beta, const Block& out)>;

/// Lets `launch` write `slices` scratch matrices for each one of C, and then computes
/// C = alpha (their sum) + beta C.
void sum_slices(Context& context, const Queue& queue, Index slices, Number alpha, Number beta,
                const Block& c, const SliceLaunch& launch);

}  // namespace kiln::blas
