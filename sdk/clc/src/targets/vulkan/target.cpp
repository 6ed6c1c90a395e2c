#include "targets/target.hpp"

#include "embedded/relaxed.hpp"
#include "embedded/vulkan.hpp"
#include "embedded/vulkan_dot.hpp"
#include "embedded/vulkan_nvidia.hpp"
#include "embedded/vulkan_unfused.hpp"
#include "passes/optimise.hpp"
#include "passes/passes.hpp"
#include "targets/vulkan/device.hpp"
#include "targets/vulkan/driver_faults/workarounds.hpp"
#include "targets/vulkan/glsl/write_shaders.hpp"
#include "targets/vulkan/legalise/passes.hpp"
#include "targets/vulkan/lower/passes.hpp"

namespace kiln::clc {
namespace vulkan {
namespace {

void promote_variables(Program& program) { run_llvm(program, "function(sroa)"); }

void share_divisors_if_exact(Program& program) {
  if (Device(program.request).has_close_reciprocals()) share_divisors(program);
}

// Constant offsets come last in an address, where they show which accesses are neighbours.
void join_accesses(Program& program) {
  run_llvm(program, "function(separate-const-offset-from-gep,early-cse,load-store-vectorizer,dce)");
}

// Not `instcombine`, which would put back what the passes before have taken away.
void tidy(Program& program) { run_llvm(program, "function(early-cse,adce)"); }

void simplify_loops(Program& program) {
  run_llvm(program, "function(lower-switch,fix-irreducible,loop-simplify)");
}

std::vector<Pass> passes() {
  return {
      {"fold-null-pointers", fold_null_pointers},
      {"resolve-generic-pointers", resolve_generic_pointers},
      {"write-to-channel", write_to_channel},
      {"keep-locks-in-loops", keep_locks_in_loops},
      {"optimise", optimise},
      {"hoist-shared-reads", hoist_shared_reads},
      {"absorb-calls", absorb_calls},
      {"return-after-traps", return_after_traps},
      {"move-large-arrays", move_large_arrays},
      {"flatten-deep-loops", flatten_deep_loops},
      {"expand-halves", expand_halves},
      {"divide-by-constants", divide_by_constants},
      {"link-late-primitives", link_late_primitives},
      {"unroll-short-loops", unroll_short_loops},
      {"batch-loops", batch_loops},
      {"start-loads-early", start_loads_early},
      {"restore-offsets", restore_offsets},
      {"share-divisors", share_divisors_if_exact},
      {"shorten-divisions", shorten_divisions},
      {"remove-hints", remove_hints},
      {"flush-constants", flush_constants},
      {"check-features", check_features},
      {"count-at-barriers", count_at_barriers},
      {"lower-struct-arguments", lower_struct_arguments},
      {"place-constants", place_constants},
      {"expand-copies", expand_copies},
      {"promote-variables", promote_variables},
      {"measure-private-memory", measure_private_memory},
      {"hide-intrinsics", hide_intrinsics},
      {"rotate-in-words", rotate_in_words},
      {"expand-operations", expand_operations},
      {"split-aggregates", split_aggregates},
      {"store-pointers-as-integers", store_pointers_as_integers},
      {"tag-generic-pointers", tag_generic_pointers},
      {"join-accesses", join_accesses},
      {"narrow-barriers", narrow_barriers},
      {"fence-volatiles", fence_volatiles},
      {"classify-accesses", classify_accesses},
      {"lower-images", lower_images},
      {"lower-arguments", lower_arguments},
      {"place-variables", place_variables},
      {"expand-atomics", expand_atomics},
      {"retype-atomic-operands", retype_atomic_operands},
      {"lower-memory", lower_memory},
      {"split-vectors", split_vectors},
      {"split-wide-integers", split_wide_integers},
      {"fuse-multiply-add", fuse_multiply_add},
      {"distribute-products", distribute_products},
      {"round-correctly", round_correctly},
      {"emulate-rounding", emulate_rounding},
      {"lower-builtins", lower_builtins},
      {"hide-zeros", hide_zeros},
      {"unsign-comparisons", unsign_comparisons},
      {"hide-idioms", hide_idioms},
      {"tidy", tidy},
      {"simplify-loops", simplify_loops},
      {"keep-nested-loops-apart", keep_nested_loops_apart},
      {"hide-constant-positions", hide_constant_positions},
      {"guard-loop-results", guard_loop_results},
      {"detect-cut-loops", detect_cut_loops},
      {"write-shaders", write_shaders},
  };
}

}  // namespace
}  // namespace vulkan

Target vulkan_target(const Request& request) {
  const vulkan::Device device(request);
  const Features& features = request.features;
  Target target{.extensions = core_extensions(),
                .macros = {"KILN_VULKAN", "KILN_ATOMIC_ADD_FLOAT"},
                .name = "Vulkan",
                .has_printf = features.has("channel"),
                .rations_jumps = device.driver == vulkan::Driver::lavapipe,
                .passes = vulkan::passes()};
  add_half(target);
  if (features.has("images")) add_images(target, features.has("read_write_images"));
  if (features.has("variables")) add_variables(target);
  if (device.fp64) target.extensions.emplace_back("cl_khr_fp64");
  if (device.int64_atomics && device.shared_int64_atomics) {
    target.extensions.emplace_back("cl_khr_int64_base_atomics");
    target.extensions.emplace_back("cl_khr_int64_extended_atomics");
    if (device.fp64) target.macros.emplace_back("KILN_ATOMIC_ADD_DOUBLE");
  }
  if (device.sub_group_size != 0) add_sub_groups(target, device.sub_group_size);
  if (device.sub_group_size != 0 && features.has("subgroup_ballot")) add_ballots(target);

  if (request.relaxed_math()) target.libraries.push_back(embedded::relaxed());
  if (device.driver == vulkan::Driver::nvidia)
    target.libraries.push_back(embedded::vulkan_nvidia());
  if (!device.fused_fma64) target.libraries.push_back(embedded::vulkan_unfused());
  if (features.has("integer_dot")) target.libraries.push_back(embedded::vulkan_dot());
  target.libraries.push_back(embedded::vulkan());
  return target;
}

}  // namespace kiln::clc
