#pragma once

#include <atomic>
#include <kiln/blas/options.hpp>
#include <kiln/device.hpp>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "block.hpp"
#include "number.hpp"

namespace kiln::blas {

/// The work-items of a group, in every kernel but the tiled ones.
inline constexpr Index group_items = 256;

/// The longest loop that one work-item is given. Shorter sums round less, and lavapipe silently
/// ends an item's loops after 65,535 iterations.
inline constexpr Index longest_loop = 16384;

/// A routine's program: the pieces that follow common.cl, and their own defines.
struct Recipe {
  std::string name;
  std::vector<std::string> pieces;
  std::vector<std::pair<std::string_view, Index>> defines;
};

/// What the routines share: one device, one element type, and the kernels built so far.
/// Thread-safe.
class Context {
 public:
  Context(Device device, Type type, Options options);

  const Device device;
  const Type type;
  const Options options;
  /// Whether neighbouring work-items run in step, as on a GPU or on Vulkan's software devices. If
  /// not, they run one after another, and each should have long contiguous work.
  const bool lockstep;
  const Index pack;   ///< PACK in common.cl.
  const Index team;   ///< TEAM in common.cl.
  const Index units;  ///< Compute units, guessed if the backend does not know.
  /// Cleared if the tensor-core kernel turns out to lack its compiler.
  std::atomic<bool> tensor_cores;

  [[nodiscard]] Index element_bytes() const { return static_cast<Index>(type.size); }
  [[nodiscard]] Number number(double value) const { return {type, value}; }
  /// Whether every column starts at a whole pack and is contiguous.
  [[nodiscard]] bool has_packed_columns(const Block& block) const;
  /// Column-major scratch matrices from the device's pool, whose columns hold whole packs.
  [[nodiscard]] Block scratch(Index rows, Index columns, Index count) const;

  [[nodiscard]] Source source(const Recipe& recipe) const;
  /// Builds the program on first use. `Device::build` caches too, but must first hash the source.
  [[nodiscard]] Kernel kernel(const Recipe& recipe, std::string_view name);
  /// The same for any source, which `key` must tell apart from all others.
  [[nodiscard]] Kernel kernel(const std::string& key, const std::function<Kernel()>& build);

  /// The tiles in use, once `set_tiles` has been given them.
  [[nodiscard]] std::optional<Candidate> tiles(GemmSize size) const;
  void set_tiles(GemmSize size, Candidate tiles);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, Kernel> kernels_;
  std::map<GemmSize, Candidate> tiles_;
};

}  // namespace kiln::blas
