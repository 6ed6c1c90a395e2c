#include "device/plan.hpp"

#include <algorithm>
#include <kiln/algorithms.hpp>

#include "device/sources.hpp"

namespace kiln::sparse {
namespace {

/// As in kernels/plan.cl.
struct Summary {
  std::uint32_t invalid;
  std::uint32_t tiles;
  std::uint32_t pieces;
  std::uint32_t long_fibers;
  std::uint32_t short_tiles;
  std::uint32_t other_tiles;
};

/// A chunk's tiles and pieces.
using ChunkCounts = std::array<std::uint32_t, 2>;

class Planner {
 public:
  Planner(const Device& device, const DeviceArrays& arrays, const TileShape& shape)
      : device_(device),
        queue_(device.queue()),
        program_(device.build(plan_source(arrays, shape))),
        arrays_(arrays),
        shape_(shape),
        plan_{.codes = device.allocate_bytes(0)} {
    exclusive_scan(queue_, device.allocate<ChunkCounts>(0));  // Builds it outside the plan's time.
  }

  Planner(const Planner&) = delete;
  Planner& operator=(const Planner&) = delete;
  /// A device must still close with the last of its tensors.
  ~Planner() { unload_algorithms(); }

  Plan plan(ScatteredReads reads) {
    const auto start = std::chrono::steady_clock::now();
    shrink_indices(cut_tiles(), reads);
    queue_.finish();  // Products may use any queue.
    plan_.time = std::chrono::steady_clock::now() - start;
    return plan_;
  }

 private:
  /// Buffers are sized for the most tiles that there can be, so that the host reads only once.
  Summary cut_tiles() {
    // A chunk's tiles are cut one after another, and its last one is not full.
    const std::uint64_t weight = arrays_.entries + fiber_weight(shape_) * arrays_.fibers;
    const auto full_tiles = std::clamp<std::uint64_t>(weight / shape_.entries() / 256, 8, 128);
    const std::uint64_t chunk_weight = full_tiles * shape_.entries();
    const std::uint64_t chunks = weight / chunk_weight + 1;
    // Any three tiles in a row weigh as much as a full one, and a chunk may start one early.
    const std::uint32_t slots = 3 * (full_tiles + 3);

    const auto summary = device_.allocate<Summary>(1);
    const auto counts = device_.allocate<ChunkCounts>(chunks + 1);  // The last chunk is empty.
    const RawBuffer drafts = device_.allocate_bytes(chunks * slots * tile_bytes);
    const RawBuffer tiles = device_.allocate_bytes(drafts.size_bytes());
    const RawBuffer long_fibers =
        device_.allocate_bytes(arrays_.entries / shape_.entries() * long_fiber_bytes);

    queue_.fill(summary.as<std::uint32_t>(), 0);
    if (arrays_.unchecked != nullptr) {
      queue_.launch(program_.kernel("check_csr"),
                    at_least(std::max(arrays_.fibers + 1, arrays_.entries)).group(shape_.group),
                    arrays_.entry_pointers, arrays_.fibers, arrays_.entry_indices, arrays_.entries,
                    index_limit(*arrays_.unchecked), summary);
    }
    queue_.launch(program_.kernel("cut_chunks"), at_least(counts.size()).group(32),
                  arrays_.entry_pointers, arrays_.fiber_size(), arrays_.fibers, chunk_weight, slots,
                  summary, drafts, counts, counts.size());
    exclusive_scan(queue_, counts);
    queue_.launch(program_.kernel("finish_tiles"), Range(slots * shape_.group, chunks),
                  arrays_.entry_pointers, arrays_.fiber_size(), arrays_.entry_indices, drafts,
                  counts, tiles, long_fibers, summary);

    const Summary found = summary.read()[0];
    if (arrays_.unchecked != nullptr && found.invalid != 0) refuse_contents(*arrays_.unchecked);
    plan_.tiles = tiles.view_bytes(0, found.tiles * tile_bytes);
    plan_.long_fibers = long_fibers.view_bytes(0, found.long_fibers * long_fiber_bytes);
    plan_.pieces = found.pieces;
    return found;
  }

  void shrink_indices(const Summary& found, ScatteredReads reads) {
    const auto encode = [&](const char* kernel, std::uint64_t bytes) {
      plan_.codes = device_.allocate_bytes(bytes);
      queue_.launch(program_.kernel(kernel), std::uint64_t{found.tiles} * shape_.group, plan_.tiles,
                    arrays_.entry_indices, plan_.codes);
    };
    if (found.short_tiles > 0 && found.short_tiles >= found.other_tiles) {
      plan_.short_indices = true;
      plan_.needs_full_indices = found.other_tiles > 0;
      return encode("shorten_indices", 2 * arrays_.entries);
    }

    // Packed indices take the memory of full tiles, which is a waste if most are far from that.
    const std::uint64_t room = std::uint64_t{found.tiles} * shape_.entries();
    const bool may_pack = may_shrink_indices(arrays_, 1 << 24) && shape_.item_entries % 4 == 0 &&
                          room < 2 * arrays_.entries;
    plan_.reads = may_pack ? reads : std::min(reads, ScatteredReads::aligned);
    if (plan_.reads == ScatteredReads::packed) encode("pack_indices", 3 * room);
  }

  const Device& device_;
  Queue queue_;
  Program program_;
  const DeviceArrays& arrays_;
  TileShape shape_;
  Plan plan_;
};

}  // namespace

Plan make_plan(const Device& device, const DeviceArrays& arrays, const TileShape& shape,
               ScatteredReads reads) {
  return Planner(device, arrays, shape).plan(reads);
}

}  // namespace kiln::sparse
