#include "shared_build.hpp"

#include <kiln/bundle.hpp>

namespace kiln::lbm {

Program build_once(const Device& device, const Source& source, Ranks& ranks) {
  if (ranks.count() == 1) return device.build(source);
  std::string bytes = ranks.is_root() ? Bundle().add(source, device).bytes() : "";
  bytes.resize(ranks.from_root(bytes.size()));
  ranks.broadcast(std::as_writable_bytes(std::span(bytes)));
  return Bundle::from_bytes(bytes).build(device, source);
}

}  // namespace kiln::lbm
