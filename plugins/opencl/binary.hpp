#pragma once

#include <kiln/plugin/binary_format.hpp>

namespace kiln::opencl {

/// What this plugin keeps in `Binary::image`, and so in cache entries and bundles. Borrows its
/// text.
struct StoredBinary {
  static constexpr plugin::BinaryFormat format{"OpenCL", 1};

  std::string_view options;  ///< A binary is built again on loading, and options count there too.
  std::string_view binary;

  [[nodiscard]] std::string encode() const {
    return format.start().bytes(options).bytes(binary).take();
  }

  static StoredBinary decode(std::string_view bytes) {
    backend::WireReader in = format.open(bytes).fields;
    return {in.bytes(), in.bytes()};
  }
};

}  // namespace kiln::opencl
