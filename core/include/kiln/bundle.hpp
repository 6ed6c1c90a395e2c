#pragma once

#include <kiln/export.h>

#include <filesystem>
#include <kiln/device.hpp>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

namespace detail {
struct BundleItem;
}

/// One program of a bundle. A name may appear several times, with other defines or languages.
struct BundledProgram {
  std::string name;
  std::string language;
  std::vector<Source::Pair> defines;  ///< In order of name.
  std::vector<std::string> targets;   ///< `cuda:sm_90`.
  std::vector<std::string> kernels;
};

/// Programs compiled ahead of time, for any number of targets, with their source to fall back on.
///
/// A value that is cheap to copy. Threads may share one as long as none of them adds to it. Like a
/// library, a bundle is code: load only those that you trust.
class KILN_API Bundle {
 public:
  /// Both throw `ErrorCode::bad_format` for what is damaged, too new or no bundle. The bytes are
  /// copied.
  static Bundle load(const std::filesystem::path& file);
  static Bundle from_bytes(std::string_view bytes);

  /// Compiles `source` for a present device, or takes it from the disk cache. Throws
  /// `ErrorCode::invalid_argument` if the bundle holds other source under the same name, defines
  /// and language. A failure leaves the bundle as it was.
  Bundle& add(const Source& source, const Device& device);
  /// As above, for a named target that needs no device (`cuda:sm_90`, `spirv`), or else for the
  /// device that `target` selects (`opencl`, `cuda:0`, `gpu`).
  Bundle& add(const Source& source, std::string_view target);

  [[nodiscard]] std::string bytes() const;
  /// Replaces `file` atomically. Throws `ErrorCode::io`.
  void save(const std::filesystem::path& file) const;
  [[nodiscard]] std::vector<BundledProgram> programs() const;

  /// Loads the binary that suits `device` best, with no compiler and no disk cache. If none does,
  /// builds the bundled source as `Device::build` would. Throws `ErrorCode::not_found`, listing
  /// what there is, unless a program has this name and exactly these defines.
  [[nodiscard]] Program build(const Device& device, std::string_view name,
                              const std::vector<Source::Pair>& defines = {}) const;
  /// As above, by the name and defines of `source`. Throws `ErrorCode::invalid_argument`, with the
  /// differences, if the program was bundled from other source. Where none of the files of `source`
  /// exists, their contents are not compared.
  [[nodiscard]] Program build(const Device& device, const Source& source) const;

 private:
  std::vector<std::shared_ptr<const detail::BundleItem>> items_;
};

}  // namespace kiln
