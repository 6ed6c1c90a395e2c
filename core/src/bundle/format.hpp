#pragma once

#include <kiln/backend/binary.hpp>
#include <kiln/backend/snapshot.hpp>
#include <memory>
#include <string>
#include <vector>

#include "base/digest.hpp"
#include "source/dependency.hpp"

namespace kiln::detail {

struct BundledBinary {
  std::string backend;
  std::string target;
  backend::Binary binary;
  Digest digest;  ///< Of the encoded binary: its key in the memory cache.
};

/// One program of a bundle.
struct BundleItem {
  /// Its text is empty if the program includes files that only a compiler can find.
  backend::Snapshot snapshot;
  Dependencies dependencies;  ///< Which hold the defines, in order of name.
  std::vector<BundledBinary> binaries;
};

using BundleItems = std::vector<std::shared_ptr<const BundleItem>>;

/// Throws if the bundle would be too large to read back.
std::string encode_bundle(const BundleItems& items);
/// Throws `ErrorCode::bad_format`.
BundleItems decode_bundle(std::string_view bytes);

void write_snapshot(backend::WireWriter& out, const backend::Snapshot& snapshot);

}  // namespace kiln::detail
