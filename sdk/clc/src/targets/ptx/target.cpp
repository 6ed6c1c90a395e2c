#include "targets/target.hpp"

#include "embedded/ptx.hpp"
#include "embedded/ptx_approximate.hpp"
#include "embedded/ptx_images.hpp"
#include "embedded/ptx_libdevice.hpp"
#include "embedded/ptx_sm70.hpp"
#include "embedded/ptx_sm80.hpp"
#include "embedded/relaxed.hpp"
#include "passes/half_pairs.hpp"
#include "passes/optimise.hpp"
#include "passes/passes.hpp"
#include "targets/ptx/passes.hpp"

#include <llvm/Support/MemoryBuffer.h>

namespace kiln::clc {
namespace {

Library read_libdevice(const std::string& path) {
  static std::unique_ptr<llvm::MemoryBuffer> contents;
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) {
    throw BuildError("error: cannot read NVIDIA's maths library '" + path +
                     "': " + file.getError().message() + "\n");
  }
  contents = std::move(*file);
  return contents->getBuffer();
}

std::vector<Library> ptx_libraries(const Request& request, std::uint64_t sm) {
  std::vector<Library> libraries;
  if (request.relaxed_math()) libraries.push_back(embedded::relaxed());
  if (!request.has_option("-cl-fp32-correctly-rounded-divide-sqrt")) {
    libraries.push_back(embedded::ptx_approximate());
  }
  if (sm >= 80) libraries.push_back(embedded::ptx_sm80());
  if (sm >= 70) libraries.push_back(embedded::ptx_sm70());
  libraries.push_back(embedded::ptx());
  if (request.features.has("images")) libraries.push_back(embedded::ptx_images());
  if (request.features.has("libdevice")) {
    libraries.push_back(embedded::ptx_libdevice());
    libraries.push_back(read_libdevice(request.features.text("libdevice")));
  }
  return libraries;
}

}  // namespace

Target ptx_target(const Request& request) {
  constexpr unsigned warp_size = 32;
  Target target{
      .extensions = core_extensions(),
      .macros = {"KILN_CUDA", "KILN_ATOMIC_ADD_FLOAT", "KILN_ATOMIC_ADD_DOUBLE", "FP_FAST_FMA",
                 "FP_FAST_FMAF"},
      .name = "CUDA",
      .has_printf = true,
      .has_assembly = true,
      .has_calls = true,
      .constant_is_global = true,
      .libraries = ptx_libraries(request, request.features.number("sm", 70)),
      .passes = {{"export-variables", ptx::export_variables},
                 {"lower-printf", ptx::lower_printf},
                 {"report-traps", ptx::report_traps},
                 {"build-entries", ptx::build_entries},
                 {"copy-struct-arguments", ptx::copy_struct_arguments},
                 {"shorten-pointers", ptx::shorten_pointers},
                 {"answer-space-tests", ptx::answer_space_tests},
                 {"free-pure-assembly", ptx::free_pure_assembly},
                 {"find-byte-swaps", ptx::find_byte_swaps},
                 {"scalarise", scalarise},
                 // As calls, pairs would seem too costly for their loops to be unrolled.
                 {"restore-pairs", restore_pairs},
                 {"optimise", optimise_scalars},
                 {"hoist-shared-reads", hoist_shared_reads},
                 {"batch-loops", batch_loops},
                 {"start-loads-early", start_loads_early},
                 {"order-choices", ptx::order_choices},
                 {"share-divisors", share_divisors},
                 {"measure-private-memory", measure_private_memory},
                 {"choose-shuffle-masks", ptx::choose_shuffle_masks},
                 {"untangle-loops", ptx::untangle_loops},
                 {"widen-unsigned-conversions", ptx::widen_unsigned_conversions},
                 {"place-local-arrays", ptx::place_local_arrays},
                 {"relax-divisions", ptx::relax_divisions},
                 {"stream-accesses", ptx::stream_accesses},
                 {"remove-crossing-casts", ptx::remove_crossing_casts},
                 {"keep-null-pointers", ptx::keep_null_pointers},
                 {"keep-casts-apart", ptx::keep_casts_apart},
                 {"widen-half-fma", ptx::widen_half_fma},
                 {"split-unaligned-vectors", ptx::split_unaligned_vectors},
                 {"flatten-variables", ptx::flatten_variables},
                 {"pack-byte-stores", ptx::pack_byte_stores},
                 {"simplify-signatures", ptx::simplify_signatures},
                 {"write-ptx", ptx::write_ptx},
                 {"keep-denormal-halves", ptx::keep_denormal_halves},
                 {"widen-short-instructions", ptx::widen_short_instructions}},
  };
  target.extensions.insert(target.extensions.end(), {"cl_khr_fp64", "cl_khr_int64_base_atomics",
                                                     "cl_khr_int64_extended_atomics"});
  add_sub_groups(target, warp_size);
  add_ballots(target);
  add_half(target);
  add_variables(target);
  if (request.features.has("images")) add_images(target, /*read_write=*/true);
  return target;
}

}  // namespace kiln::clc
