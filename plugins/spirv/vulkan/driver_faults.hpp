#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

#include "format/target.hpp"

// What the plugin does differently for some drivers. Each names the versions that were seen to need
// it, and applies to the others too. Faults in drivers' compilers are kiln-clc's to work round.
namespace kiln::spirv::workaround {

/// lavapipe 22.3 ends loops once a work-item has run about 65,535 iterations, and says nothing.
/// Its kernels report that to a `LoopWatch`.
constexpr bool cuts_loops(std::string_view driver) { return driver == lavapipe_driver; }

/// lavapipe 26.2 loads from an address that all work-items share even if none of them is at that
/// load, and so crashes on `p ? *p : 0`. It is given addresses that it takes to differ.
constexpr bool loads_ahead(std::string_view driver) { return driver == lavapipe_driver; }
/// The specialisation constant that turns that on, and the first Mesa for which it is set. In 22.3,
/// the unused lanes of a partial sub-group would then load zeros, and could loop for ever.
inline constexpr std::uint32_t vary_addresses_constant = 0x4b494c4e;
inline constexpr std::uint32_t first_mesa_to_load_ahead = 25;

/// Mesa 26.2 drops a conversion and its inverse, as if the first lost nothing, unless they are
/// marked `NoContraction`. Its drivers for AMD and Intel share that optimiser with lavapipe.
constexpr bool drops_conversions(std::string_view driver) { return driver != nvidia_driver; }

/// Float modes that NVIDIA 580 follows unasked, and is slow to be asked for. Asked to round to
/// even, it also divides and takes roots exactly, which only doubles need. Asked to keep halves'
/// zeros and NaNs, it spends an instruction on each negation.
constexpr bool is_slow_in_mode(std::string_view driver, std::string_view feature) {
  return driver == nvidia_driver &&
         (feature == "round_even16" || feature == "round_even32" || feature == "specials16");
}

/// NVIDIA 580 gives `vkCmdCopyBuffer` to a copy engine, which is far slower than the memory.
constexpr bool copies_by_kernel(std::string_view driver) { return driver == nvidia_driver; }

/// After a kernel's fault, NVIDIA 580 lets every wait run on, and tells only a submission. So a
/// wait submits an empty batch this often.
inline constexpr std::chrono::milliseconds alive_check_interval{100};

/// Any driver may wake its waiters on a lost device by signalling the largest value.
constexpr bool signals_lost_device(std::uint64_t value) { return value == UINT64_MAX; }

/// Any driver may count a transfer's bytes in 32 bits, so none is longer than this.
inline constexpr std::uint64_t largest_transfer = 1 << 30;

}  // namespace kiln::spirv::workaround
